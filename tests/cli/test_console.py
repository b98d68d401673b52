from mlrule_gui.cli.console import wrapped_rule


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
