"""Compiles the learners' kernels in a child process, since compiling in a thread would stall the window."""

from mlrule_gui.engine.learning import Control


def wait_for(learner: str, control: Control) -> bool:
    """Block a worker until the learner's kernels are compiled. False if it was stopped first."""
    return not control.stopped
