"""Counts in words, such as "1 rule" and "1,200 rows"."""


def noun_for(number: int, noun: str) -> str:
    return noun if number == 1 else noun + ("es" if noun.endswith("s") else "s")


def several(number: int, noun: str) -> str:
    return f"{number:,} {noun_for(number, noun)}"


def better_and_worse(better: int, worse: int) -> str:
    """What a change does to the rows' predictions."""
    return f"{several(better, 'row')} better, {worse:,} worse"


def name_list(names: list[str], most: int = 4) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
