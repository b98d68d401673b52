from mlrule_gui.cli.rules import wrapped_rule


def test_a_long_rule_is_wrapped_by_its_parts_and_never_inside_quotes(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    line = ' 7. IF text mentions any of {arriv*, late, "not AND received", parcel} AND hours > 3 THEN arrival'
    assert wrapped_rule(line) == [
        " 7. IF text mentions any of {arriv*, late,",
        '        "not AND received", parcel}',
        "    AND hours > 3",
        "    THEN arrival",
    ]
    assert wrapped_rule(" 8. IF hours > 3 THEN arrival") == [" 8. IF hours > 3 THEN arrival"]


def test_learn_wraps_keyword_rules_to_the_terminal(mlrule, tmp_path, monkeypatch):
    words = [f"{letter}arcel" for letter in "bcdfghjklmnp"]
    rows = [f"where is my {word} number {k},yes" for word in words for k in range(8)]
    rows += [f"where is my bill number {k},no" for k in range(200)]
    (tmp_path / "messages.csv").write_text("\n".join(["message,late", *rows]))
    monkeypatch.setenv("COLUMNS", "60")
    printed = mlrule("learn messages.csv --target late --kind message=words").out
    rules = printed.partition("\n\n")[0].splitlines()
    assert "mention" in rules[1] and max(map(len, rules)) < 60 and "keyword" in printed
    assert any(line.lstrip().startswith("THEN") for line in rules)
