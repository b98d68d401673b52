"""The made-up tables that come with the product."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from mlrule_gui.data.read_options import ReadOptions


class SampleFile(NamedTuple):
    title: str
    description: str
    path: Path
    read_options: ReadOptions


_FOLDER = Path(str(files("mlrule_gui.resources") / "samples"))

SAMPLES = (
    SampleFile(
        "Support tickets",
        "Which tickets are urgent, about billing, technical, to escalate or spam? 800 made-up rows with messages.",
        _FOLDER / "support_tickets.csv",
        ReadOptions(labels=("urgent", "billing", "technical", "escalate", "spam")),
    ),
    SampleFile(
        "Parcels",
        "What handling does a parcel need, from chilled to insured? 600 made-up rows with a column of tags.",
        _FOLDER / "parcels.csv",
        ReadOptions(tags="handling"),
    ),
    SampleFile(
        "Machine checks",
        "Which repairs follow from a machine's readings? 700 made-up rows, some with gaps.",
        _FOLDER / "machine_checks.csv",
        ReadOptions(labels=("change oil", "clean cooler", "fix leak", "new bearing", "shut down", "check later")),
    ),
    SampleFile(
        "Subscriptions",
        "Who is likely to cancel, and whom should you call first? 2,400 made-up rows, for risk tiers.",
        _FOLDER / "subscriptions.csv",
        ReadOptions(labels=("cancelled",)),
    ),
)
