"""Libraries that only some users need."""

from importlib.util import find_spec

from pathviz.errors import InputError


def require(module: str, extra: str, needed_by: str) -> None:
    if find_spec(module) is None:
        raise InputError(f'{needed_by} needs the {extra} extra, which is not installed: pip install "pathviz[{extra}]"')
