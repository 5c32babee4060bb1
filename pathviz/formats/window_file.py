"""The file in which the window remembers its size, the user's overlays and the recent files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from pathviz.formats.yaml.values import parse_yaml

VERSION = 1
MOST_RECENT = 12
_LARGEST_SIDE = 100_000  # points


@dataclass(frozen=True)
class WindowMemory:
    size: tuple[int, int] | None = None  # in points
    overlays: Mapping[str, bool] = field(default_factory=dict)  # those that the user switched away from the default
    recent: tuple[Path, ...] = ()  # the latest first


def read_window_memory(path: Path, text: str) -> WindowMemory:
    if not text.strip():
        return WindowMemory()
    document = parse_yaml(path, text)
    document.check_format(VERSION)
    top = document.fields("the file", ("format", "size", "overlays", "recent"))
    size = None
    if "size" in top:
        width, height = (side.integer("a side", 1, _LARGEST_SIDE) for side in top["size"].items("size", "[W, H]", 2))
        size = width, height
    overlays = top["overlays"].entries("overlays") if "overlays" in top else {}
    recent = top["recent"].items("recent") if "recent" in top else []
    return WindowMemory(
        size,
        {name: value.flag("an overlay's switch") for name, value in overlays.items()},
        tuple(Path(value.text("a recent file")) for value in recent[:MOST_RECENT]),
    )


def window_memory_text(memory: WindowMemory) -> str:
    values = {
        "format": VERSION,
        "size": memory.size and list(memory.size),
        "overlays": dict(memory.overlays),
        "recent": [str(path) for path in memory.recent],
    }
    text = yaml.safe_dump({key: value for key, value in values.items() if value}, sort_keys=False, width=1 << 16)
    return f"# pathviz rewrites this file as you work. Delete it to start afresh.\n{text}"
