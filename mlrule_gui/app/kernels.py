"""Compiles the learners' kernels in child processes, since compiling in a thread would stall the window."""

import subprocess
import threading
import time
from typing import TYPE_CHECKING

import msgspec

from mlrule_gui.engine.learners import DEFAULT_LEARNER, LEARNERS
from mlrule_gui.engine.learning import Control
from mlrule_gui.engine.settings import Settings
from mlrule_gui.engine.warmup_process import mark_warm, start_warmup

if TYPE_CHECKING:
    from mlrule_gui.engine.table import Examples


def family_of(learner: str) -> str:
    """The folder of the engine that holds a learner's kernels."""
    return LEARNERS[learner].module.partition(".")[0]


FAMILIES = {family_of(key): key for key in reversed([DEFAULT_LEARNER, *LEARNERS])}
"""Each family with its main learner."""

_children: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}  # by the arguments of `warmup`
_lock = threading.Lock()
_enabled = threading.Event()


def enable() -> None:
    """Until this is called, kernels compile in the thread that first needs them."""
    _enabled.set()


def compiling() -> list[str]:
    """The titles of the learners whose kernels a child is compiling."""
    families = dict.fromkeys(arguments[0] for arguments, child in list(_children.items()) if child.poll() is None)
    return [LEARNERS[FAMILIES[family]].title for family in families]


def pending(learner: str) -> bool:
    """Whether a job for this learner will have to wait, as far as is known by now."""
    child = _children.get((family_of(learner),))
    return child.poll() is None if child else bool(compiling())


def wait_for(learner: str, control: Control) -> bool:
    """Block a worker until the learner's kernels are in the cache. False if it was stopped first."""
    family = family_of(learner)
    if _succeeds(_child_for(family), control):
        mark_warm(family)
    return not control.stopped


def wait_to_fit(settings: Settings, examples: "Examples", control: Control) -> bool:
    """Like `wait_for`, but of the separate-and-conquer kernels it waits only for those that this fit calls."""
    if (family := family_of(settings.learner)) != "seco":
        return wait_for(settings.learner, control)
    part = msgspec.json.encode((settings, len(examples.labels), examples.exclusive)).decode()
    _succeeds(_child_for(family, part), control)
    return not control.stopped


def shut_down() -> None:
    with _lock:
        _enabled.clear()
        for child in _children.values():
            child.kill()
            child.wait()
        _children.clear()


def _succeeds(child: subprocess.Popen[bytes] | None, control: Control) -> bool:
    while child and child.poll() is None and not control.stopped:
        time.sleep(0.02)
    return child is not None and child.returncode == 0


def _child_for(*arguments: str) -> subprocess.Popen[bytes] | None:
    with _lock:
        if _enabled.is_set() and arguments not in _children and (child := start_warmup(*arguments)):
            _children[arguments] = child
    return _children.get(arguments)
