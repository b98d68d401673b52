from pathlib import Path

from mlrule_gui.cli.options import READING_OPTIONS
from mlrule_gui.cli.reference import settings_page
from mlrule_gui.data.reading import Reading

DOCS = Path(__file__).parents[2] / "docs"


def test_the_settings_page_is_current():
    written = (DOCS / "settings.md").read_text(encoding="utf-8")
    assert written == settings_page(), "Run: python -m mlrule_gui.cli.reference > docs/settings.md"


def test_every_choice_of_a_reading_has_an_option():
    assert set(READING_OPTIONS) == set(Reading.__struct_fields__) - {"units"}
