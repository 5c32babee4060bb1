"""Creates an OpenGL 3.3 context, with or without a window."""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import pyglet

from pathviz.errors import GraphicsError, quoted

_LINUX_ADVICE = (
    "With an old graphics card, LIBGL_ALWAYS_SOFTWARE=1 draws on the processor. If libraries are missing, on Debian or "
    "Ubuntu: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri libx11-6 libxext6 libfontconfig1"
)
_WORKS_WITHOUT_GL = "Only the window and pictures need it: run, analyze, diff, torture and the rest work without."


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


@cache
def load_gl() -> None:
    """Sets pyglet's options and imports its GL module. Call this before any other import of that module."""
    pyglet.options.debug_gl = False
    pyglet.options.shadow_window = False
    pyglet.options.dpi_scaling = "stretch"
    pyglet.options.headless = not has_display()
    _or_explain(lambda: __import__("pyglet.gl"))


def open_window(width: int, height: int, **options: Any) -> Any:
    load_gl()

    def create() -> Any:
        colour = {"red_size": 8, "green_size": 8, "blue_size": 8, "alpha_size": 0 if has_display() else 8}
        config = pyglet.gl.Config(
            major_version=3, minor_version=3, forward_compatible=True, double_buffer=True, **colour
        )
        return pyglet.window.Window(width, height, config=config, **options)

    return _or_explain(create)


def default_screen() -> Any:
    load_gl()
    return _or_explain(lambda: pyglet.display.get_display().get_default_screen())


def _or_explain(attempt: Callable[[], Any]) -> Any:
    try:
        return attempt()
    except Exception as error:  # pyglet raises a different class for each platform and each missing library
        if type(error).__name__ == "NoSuchDisplayException":
            raise GraphicsError(
                f"the display {quoted(os.environ.get('DISPLAY'))} does not answer. {_WORKS_WITHOUT_GL}"
            ) from error
        advice = _LINUX_ADVICE if sys.platform == "linux" else "A newer graphics driver may help."
        cause = str(error).rstrip(".") or type(error).__name__
        raise GraphicsError(f"OpenGL 3.3 is not available ({cause}). {_WORKS_WITHOUT_GL}\n{advice}") from error
