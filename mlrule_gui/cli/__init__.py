"""The `mlrule` command. Nothing is imported here before Ctrl-C is taken care of."""

import gc
import os
import sys
from collections.abc import Sequence

from mlrule_gui.cli import interrupts


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 on success, 2 on bad input or a failed write, and 130 after Ctrl-C.

    Without `arguments`, it takes those of the process, and is taken to be all that the process does.
    """
    if arguments is None:
        interrupts.supervise()
        gc.set_threshold(200_000)  # imports make many objects, and none is garbage
    try:
        from mlrule_gui.cli.commands import run

        run(arguments)
    except KeyboardInterrupt:
        raise SystemExit(interrupts.INTERRUPTED) from None
    finally:
        if arguments is None:
            if interrupts.has_abandoned_threads and isinstance(ended := sys.exception(), SystemExit):
                os._exit(int(ended.code or 0))
            gc.freeze()  # spares the collections at exit
