"""The folder in which compiled kernels are kept between starts.

numba's own cache misses a change to a function that a kernel calls from another file. So the folder is named after the
content of the engine's sources. Touching a file, or a second checkout of the same code, compiles nothing.

Any other kernel is kept in a subfolder that is named after the mesh code and the kernels in its own package. So a
change to one does not compile the engine again. It must call no kernel outside those sources and the engine's.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
import platformdirs
from numba.core.caching import InTreeCacheLocator

from pathviz.resources import PACKAGE

VARIABLE = "PATHVIZ_CACHE"
LOCATOR = f"{__name__}.Locator"
_SOURCES = (
    *("jit.py", "limits.py", "records.py", "world/*.py", "search/*.py", "sim/**/*.py", "scenario/parameters.py"),
    *("timeline/frames.py", "timeline/algorithms.py", "timeline/nodes.py"),
)
_MESH_SOURCES = ("world/mesh/*.py", "search/mesh/*.py")
_PREFIX = "kernels-"
_FOLDERS_KEPT = 3  # besides the current one, for going back and forth between branches
_HOUR, _MONTH = 3600, 30 * 86_400  # seconds


class Locator(InTreeCacheLocator):  # type: ignore[misc]
    """Tells numba to keep a kernel under `folder()`, by its place in the package and not on the disk."""

    def get_cache_path(self) -> str:
        return str(folder() / subfolder(Path(self._py_file).parent))


def _digest(files: Iterable[Path], *facts: object) -> str:
    digest = hashlib.sha256(repr(facts).encode())
    for path in sorted(files, key=Path.as_posix):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def _matching(patterns: Iterable[str]) -> set[Path]:
    return {path for pattern in patterns for path in PACKAGE.glob(pattern)}


@cache
def subfolder(package: Path) -> str:
    """Returns the name of the subfolder for the kernels of a package."""
    own = {path for path in package.glob("*.py") if b"pathviz.jit" in path.read_bytes()}
    return package.name if own <= _matching(_SOURCES) else f"{package.name}-{_digest(own | _matching(_MESH_SOURCES))}"


@cache
def folder() -> Path:
    """Returns the folder for these sources. If the user's cache cannot be written, it is a temporary one."""
    name = _PREFIX + _digest(_matching(_SOURCES), sys.version, numba.__version__, numba.config.BOUNDSCHECK)
    try:
        path = Path(os.environ.get(VARIABLE) or platformdirs.user_cache_dir("pathviz"), name)
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        root = tempfile.mkdtemp(prefix="pathviz-")
        atexit.register(shutil.rmtree, root, ignore_errors=True)
        path = Path(root, name)
        path.mkdir()
    with suppress(OSError):
        os.utime(path)  # marks it as used, for `remove_old_folders`
    return path


def remove_old_folders() -> None:
    """Removes the kernels of other sources, except the few used last. One used within the hour may still be in use."""
    with suppress(OSError):
        others = [path for path in folder().parent.glob(f"{_PREFIX}*") if path != folder()]
        for rank, (age, path) in enumerate(sorted((time.time() - path.stat().st_mtime, path) for path in others)):
            if age > (_MONTH if rank < _FOLDERS_KEPT else _HOUR):
                shutil.rmtree(path, ignore_errors=True)
