import os
import stat

import pytest

from mlrule_gui.errors import InputError
from mlrule_gui.export import atomic


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    target = tmp_path / "model.json"
    atomic.write_text(target, "old")
    with pytest.raises(InputError, match="No space left"), atomic.writing(target) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.json", "old")]


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes and links")
def test_a_private_file_stays_private_and_a_link_a_link(tmp_path):
    target, link = tmp_path / "real", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    atomic.write_text(link, "new")
    assert link.is_symlink() and target.read_text() == "new" and stat.S_IMODE(target.stat().st_mode) == 0o600
    with pytest.raises(InputError, match="is an input"):
        atomic.check_target(link, [None, target])


def test_places_that_cannot_take_a_file(tmp_path):
    for place in (tmp_path, tmp_path / "absent" / "file"):
        for attempt in (atomic.check_target, lambda path: atomic.write_text(path, "")):
            with pytest.raises(InputError, match="Cannot write"):
                attempt(place)
