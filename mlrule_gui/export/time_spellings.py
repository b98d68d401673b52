"""The spellings of times and durations that exports read, as regular expressions on lower case in a common syntax.

They are those of `data/times.py`, less decimal commas, units out of order, and fractions finer than a microsecond.
"""

from mlrule_gui.data.times import UNITS
from mlrule_gui.engine.phrases import HOUR, MINUTE

_MINUTES = ":[0-5][0-9](:[0-5][0-9]([.][0-9]+)?(z|[-+][0-9][0-9](:?[0-9][0-9])?)?)?"
TIME = f"([01]?[0-9]|2[0-3]){_MINUTES}|(0?[0-9]|1[0-2])(:[0-5][0-9]){{0,2}} ?[ap][.]? ?m[.]?"

_NUMBER = "[0-9]+([.][0-9]{1,6})?"
CLOCK = "(-?[0-9]+ days?,? )?[-+]?[0-9]+:[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?"
_AMOUNTS = "-?" + "".join(f"({_NUMBER} ?({'|'.join(names)})(, | and | )?)?" for names in UNITS.values())
_ISO = "-?p(#w)?(#d)?(t(#h)?(#m)?(#s)?)?".replace("#", _NUMBER)
WITH_UNITS = f"{_AMOUNTS}|{_ISO}"
MONTHS_OR_MILLIONS = "[^Pp]*M([^0-9A-Za-z].*)?"
"""On the text in its own case. It is no duration."""

BEFORE_UNIT = {size: f"([0-9.]+) ?{'m(?:[^s]|$)' if size == MINUTE else names[0]}" for size, names in UNITS.items()}
IN_CLOCK: dict[float, str] = {HOUR: "([0-9]+):", MINUTE: ":([0-9]+)", 1: ":..:([0-9.]+)"}
"""By the unit's size in seconds, what finds its amount in a text of the forms above."""
