import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

from mlrule_gui import RuleListClassifier, load_dataset
from mlrule_gui.data.frames import dataset_from
from mlrule_gui.data.load import preview, read, read_for_model
from tests.data.files import contents


def combined(*parts, pattern=None):
    """Each combination of the parts' words, in a fixed random order."""
    texts = [(pattern or " ".join(["{}"] * len(parts))).format(*words) for words in product(*map(str.split, parts))]
    random.Random(0).shuffle(texts)
    return texts


SUBJECTS = combined("lost stolen broken late", "card parcel phone key", "today again abroad")
MESSAGES = [f"Hello, I have a {subject}, thanks." for subject in SUBJECTS]
TITLES = combined("Red Blue Steel Oak", "Garden Kitchen Office Travel", "Chair Lamp Table")
PEOPLE = combined("Maria John Ngozi Thabo", "Elena Lee Kofi", "Okafor Smith Berg Silva")
STRANGERS = combined("Ngozi Thabo Kofi Ilse Aino", "Okafor Virta Berg Silva Mbeki")
NUMBERS = " ".join(map(str, range(11, 41)))
CHINESE = combined(
    "我的银行卡 我的包裹 我的手机 我的钥匙", "昨天 今天 上周", "丢失了 被偷了 坏掉了", pattern="{}{}{}。"
)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("v", MESSAGES),
        ("v", MESSAGES[:12] * 20),
        ("v", SUBJECTS),
        ("v", SUBJECTS[:6]),
        ("v", SUBJECTS * 10),
        ("name", TITLES),
        ("v", [title.upper() for title in TITLES]),
        ("product name", combined("Red Blue Steel Oak Tin", "Chair Lamp Table Cup Pan")),
        ("customer", MESSAGES),
        ("v", combined("w1 w2 w3", "w4 w5 w6", "w7 w8 w9")),
        ("v", combined("Acme Zenith", "Drill Kettle", "X10 X20 Z7")),
        ("v", combined("моя наша эта", "карта посылка заявка", "пропала сломана задержана")),
        ("v", combined("मेरा उसका हमारा", "कार्ड फ़ोन पार्सल", "खोया टूटा आया")),
        ("v", combined("我 他 你", "的", "卡 包裹 手机", "丢 坏 到", "了")),
    ],
)
def test_texts_are_words(column, name, written):
    data = column(*written, name=name, ids=None)
    assert data.read_options.kinds == {name: "words"}
    assert list(data.table.texts[name].cells) == written
    assert all(one is other for one, other in zip(data.passed[name], data.table.texts[name].cells, strict=True))


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("v", PEOPLE),
        ("v", [name.lower() for name in PEOPLE]),
        ("v", STRANGERS),
        ("full name", [f"{name} Tal" for name in STRANGERS]),
        ("Name", [name.replace(" ", ", Mr. ") + " Tal" for name in STRANGERS]),
        ("v", [name.replace(" ", ", ") for name in STRANGERS]),
        ("v", [name.replace(" ", ".").lower() + "@example.org" for name in STRANGERS]),
        ("v", combined(NUMBERS, "Oak Mill", pattern="{} {} Street, Little Whinging")),
        ("v", [f"{n} Oak Road, {'Flat 1, ' * (n % 2)}Leeds, Yorkshire" for n in range(40)]),
        ("v", combined(NUMBERS, "Paix Gare", pattern="{} rue de la {}, 75002 Paris")),
        ("v", combined(NUMBERS, "Linden Berg", pattern="{1}straße {0}, 20095 Bad Oldesloe")),
        ("v", [f"https://example.org/{subject.replace(' ', '-')}" for subject in SUBJECTS]),
        ("v", combined("AB CD", NUMBERS, "X Y")),
        ("v", combined(NUMBERS, pattern="Customer account number {}")),
    ],
)
@pytest.mark.parametrize("repeats", [0, 3])
def test_names_addresses_and_codes_are_no_features(column, name, written, repeats):
    data = column(*written, *written[:repeats], name=name, ids=None)
    assert (data.table.columns, list(data.passed)) == ((), [name])


def test_a_few_long_answers_stay_categories(column):
    answers = ["I agree with all of this", "I neither agree nor disagree", "I do not agree at all"]
    assert column(*answers * 9).table.column("v").kind == "nominal"


@pytest.mark.parametrize(
    "written", [CHINESE, CHINESE[:4], CHINESE * 5, [f"บัตรของฉันหาย{'มาก' * n} ช่วยด้วย" for n in range(30)]]
)
def test_a_script_without_spaces_is_named(column, written):
    data = column(*written, ids=None)
    assert (data.read_options.kinds, data.unspaced) == ({"v": "text"}, ["v"])
    for notes in (data.notes, preview(data.path, data.read_options).notes):
        assert notes[-1].startswith("No words are learned from 'v', since its script does not separate words")


def test_so_is_a_part_of_a_column(column):
    data = column(*MESSAGES, *CHINESE[:12])
    assert (data.read_options.kinds, data.unspaced) == ({"v": "words"}, [])
    assert "from about 20% of 'v'" in data.notes[0]


def test_the_kind_text_is_kept_and_never_learned_from(column):
    data = column(*MESSAGES, kinds={"v": "text"})
    assert read(data.path, data.read_options).table.columns == ()
    assert contents(data)["v"] == MESSAGES
    assert column(*PEOPLE, kinds={"v": "words"}, ids=None).table.column("v").kind == "words"


def test_new_rows_pass_their_texts_through_under_their_own_name(column, write):
    data = column(*MESSAGES)
    new = read_for_model(write("k,V\n1,12\n2,\n", "new.csv"), data.read_options, data.table.columns, data.labels)
    assert list(new.table.texts["v"].cells) == list(new.passed["V"]) == ["12", ""]
    assert (list(new.passed), new.warnings) == (["k", "V"], ())


@pytest.mark.parametrize("row", ["'{}',{},{}", "{{0 '{}',1 {},2 {}}}"])
def test_string_attributes(write, row):
    head = "@relation r\n@attribute note string\n@attribute zip string\n@attribute y {0,1}\n@data\n"
    rows = [row.format(text, k % 3, k % 2) for k, text in enumerate(MESSAGES)]
    data = load_dataset(write(head + "\n".join(rows), "notes.arff"), labels="y")
    assert data.read_options.kinds == {"note": "words", "zip": "text"}
    new = read_for_model(data.path, data.read_options, data.table.columns, data.labels)
    assert list(data.table.texts["note"].cells) == list(new.table.texts["note"].cells) == MESSAGES


def test_a_frame_keeps_the_kinds_of_its_file(column):
    data = column(*PEOPLE, "", kinds={"v": "words"})
    assert dataset_from(data.X, data.Y).examples.fingerprint == data.examples.fingerprint
    assert dataset_from(data.X[:5], data.Y[:5]).table.columns == data.table.columns


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series])
def test_texts_alone_can_be_x(wrap):
    model = RuleListClassifier().fit(wrap(SUBJECTS), ["card" in text for text in SUBJECTS])
    assert [(column.name, column.kind) for column in model.model_.columns] == [("text", "words")]
    assert model.predict(wrap(["a card", "a key"])).shape == (2,)


def test_texts_are_not_proposed_as_tags(write):
    rows = [f'"{text}",intent {k % 22}\n' for k, text in enumerate(MESSAGES)]
    shown = preview(write("text,intent\n" + "".join(rows)))
    assert (shown.proposal.target, shown.columns[0]) == ("intent", ("text", "words", "feature"))


def test_a_text_never_orders_the_rows(column):
    with pytest.raises(ValueError, match="cannot order the rows"):
        column(*MESSAGES, time="v").split()
