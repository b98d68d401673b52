from pathlib import Path

from mlrule_gui.cli.options import READ_OPTIONS
from mlrule_gui.cli.reference import settings_page
from mlrule_gui.data.read_options import ReadOptions

DOCS = Path(__file__).parents[2] / "docs"


def test_the_settings_page_is_current():
    written = (DOCS / "settings.md").read_text(encoding="utf-8")
    assert written == settings_page(), "Run: python -m mlrule_gui.cli.reference > docs/settings.md"


def test_every_read_option_is_an_option_of_the_commands():
    assert set(READ_OPTIONS) == set(ReadOptions.__struct_fields__) - {"units", "widen_float32"}
