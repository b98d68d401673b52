import pytest

from mlrule_gui import load_dataset
from mlrule_gui.engine.conditions import Mentions
from mlrule_gui.engine.rules import LabelValue, Rule
from mlrule_gui.export.model_file import save_run
from tests.messages import KINDS, LABELS, RULES, given_run, write_files


@pytest.fixture
def save(mlrule, tmp_path):
    dataset = load_dataset(write_files(tmp_path), labels=LABELS, ids=["id"], kinds=KINDS)
    return lambda rules: save_run(given_run(dataset, rules), tmp_path / "model.json")


def test_it_shows_the_text_the_terms_and_the_words_that_fired(mlrule, save):
    save(RULES)
    out = mlrule("explain model.json messages-test.csv --id M-1 --why billing --why-not abroad --why-not slow").out
    for expected in (
        "message: 😀 I want <b>Refunds</b> now\n",
        "weekday of opened: Wed\ndebt / income: 0.5\n",
        "{refund*, word0, word1, word2, … 96 more} AND message mentions none of {no, never}) on 'Refunds'",
        "Removing 'Refunds' from message would remove billing.",
        "Adding 'Mexico' to countries would add abroad.",
        "Changing called from 09:30 to 07:59 and waited from 45 minutes to 121 minutes would add slow.",
    ):
        assert expected in out


def test_a_long_list_shows_only_the_rules_that_matter_unless_all_are_asked_for(mlrule, save):
    save([*(Rule((Mentions("message", (f"rare{n}",)),), (LabelValue("slow", 1),)) for n in range(40)), RULES[0]])
    out = mlrule("explain model.json messages-test.csv --id M-2").out
    assert "2 of 41 rules matter" in out and "blocked, as message mentions 'no'" in out and "rare7" not in out
    assert "rare7" in mlrule("explain model.json messages-test.csv --id M-2 --all").out


def test_the_smallest_change_leaves_fixed_columns_alone(mlrule, save):
    save(RULES)
    asking = "explain model.json messages-test.csv --id M-1 --why-not slow"
    assert "would add slow without a change to called." in mlrule(f"{asking} --fixed called").out
    assert "Did you mean 'called'" in mlrule(f"{asking} --fixed caled", 2).err
