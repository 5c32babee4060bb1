"""The folder in which compiled kernels are kept between starts.

numba's own cache misses a change to a function that a kernel calls from another file. So the folder is named after the
content of all the kernels' sources. Touching a file, or a second checkout of the same code, compiles nothing.
"""

import atexit
import hashlib
import os
import shutil
import sys
import tempfile
import time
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
    *("timeline/frames.py", "timeline/nodes.py", "timeline/algorithms.py"),
    *("analysis/findings/kernels.py", "analysis/searches/checks.py", "analysis/searches/step_costs.py"),
)
_PREFIX = "kernels-"
_FOLDERS_KEPT = 3  # besides the current one, for going back and forth between branches
_HOUR, _MONTH = 3600, 30 * 86_400  # seconds


class Locator(InTreeCacheLocator):  # type: ignore[misc]
    """Tells numba to keep a kernel under `folder()`, by its place in the package and not on the disk."""

    def get_cache_path(self) -> str:
        return str(folder() / Path(self._py_file).parent.name)


@cache
def folder() -> Path:
    """Returns the folder for these sources. If the user's cache cannot be written, it is a temporary one."""
    digest = hashlib.sha256(repr((sys.version, numba.__version__, numba.config.BOUNDSCHECK)).encode())
    for name in sorted(path.relative_to(PACKAGE).as_posix() for pattern in _SOURCES for path in PACKAGE.glob(pattern)):
        digest.update(name.encode() + (PACKAGE / name).read_bytes())
    name = _PREFIX + digest.hexdigest()[:16]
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
