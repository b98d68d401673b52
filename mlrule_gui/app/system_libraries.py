"""Names the Linux libraries that Qt needs and cannot find; Qt's own error often names the wrong one.

It uses only the standard library, so that a set-up script can run it before anything is installed.
"""

import ctypes
import os
import sys

ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
"""What Qt needs even offscreen, with each library's Debian package."""

X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
"""What a real window needs besides."""


def lacking(window: bool = True) -> dict[str, str]:
    """Library → Debian package, for a real window or for offscreen use. Empty on any other system than Linux."""
    wanted = (ALWAYS | X11 if window else ALWAYS) if sys.platform == "linux" else {}
    return {library: package for library, package in wanted.items() if not _loads(library)}


def advice(libraries: dict[str, str]) -> str:
    return (
        f"Qt needs system libraries that are not installed: {', '.join(libraries)}.\n"
        f"On Debian or Ubuntu: sudo apt-get install {' '.join(libraries.values())}"
    )


def obstacle() -> str:
    """Why no window can open here; empty if one can."""
    if sys.platform != "linux":
        return ""
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    on_x11 = chosen.startswith("xcb") or not (chosen or os.environ.get("WAYLAND_DISPLAY"))
    if libraries := lacking(window=on_x11):
        return advice(libraries)
    if on_x11 and not os.environ.get("DISPLAY"):
        return "There is no display to open a window on. The command `mlrule` needs none: see `mlrule --help`."
    return ""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
