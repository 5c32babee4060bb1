"""Progress reports from a long read. A caller listens, so the functions in between need no callback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]  # given words, and a share from 0 to 1; it may raise, to stop the work
_listener: ContextVar[Listener] = ContextVar("listener", default=lambda text, share: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Starts a block in which this thread's reports go to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(text: str, share: float) -> None:
    _listener.get()(text, share)
