"""An id for this build of pathviz. Two builds with the same id give the same results."""

from functools import cache
from importlib.metadata import version

import xxhash

from pathviz.resources import PACKAGE
from pathviz.sim.version import REVISION

_PACKAGES_WITHOUT_EFFECT = ("app", "cli", "overlays", "render", "loggers")  # on the result of a run


@cache
def build_id() -> str:
    """Returns the release, the engine's revision and a hash of the sources, since a checkout changes too."""
    digest = xxhash.xxh32()
    for name in sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py")):
        if name.partition("/")[0] not in _PACKAGES_WITHOUT_EFFECT:
            digest.update((PACKAGE / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"pathviz {version('pathviz')} (engine revision {REVISION}, sources {digest.hexdigest()})"
