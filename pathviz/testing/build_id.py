"""Which pathviz this is, closely enough that two of one name give the same results."""

from functools import cache
from importlib.metadata import version

import xxhash

from pathviz.resources import PACKAGE
from pathviz.sim.version import REVISION

_ONLY_FOR_SHOW = ("app", "cli", "overlays", "render", "loggers")


@cache
def build_id() -> str:
    """A checkout changes between releases, so the sources count too."""
    digest = xxhash.xxh32()
    for name in sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py")):
        if name.partition("/")[0] not in _ONLY_FOR_SHOW:
            digest.update((PACKAGE / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"pathviz {version('pathviz')} (engine revision {REVISION}, sources {digest.hexdigest()})"
