"""The error and the warning that users are meant to read."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputWarning(UserWarning):
    """Rows were predicted, but something in them may make the answers wrong."""


class InputError(ValueError):
    """Something is wrong with a file, a table or a setting. The message names the cause, and is shown as it is."""


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputError(otherwise)


def require_known(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"There is no {what} '{name}'.{suggestion(name, known)} Known: {', '.join(known)}.")


@contextmanager
def error_prefix(prefix: str) -> Iterator[None]:
    """Puts the prefix, which says where the fault lies, before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix} {error}") from None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest known name; empty if none is near."""
    by_folded = {other.casefold(): other for other in known}
    near = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[near[0]]}'?" if near else ""
