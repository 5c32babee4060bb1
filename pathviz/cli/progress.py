"""Shows the progress of a command on standard error."""

import sys
from time import monotonic

_BAR_WIDTH = 30  # characters
_QUIET_SECONDS = 3


def show_progress(text: str) -> None:
    """Shows the text on one line of a terminal, replacing the previous text. An empty text clears the line."""
    if sys.stderr.isatty():
        print(f"\r{text:70}\r", end="", file=sys.stderr, flush=True)


class ProgressBar:
    """A progress bar on a terminal. When standard error is a file or a pipe, it prints a line every few seconds."""

    def __init__(self) -> None:
        self._shown_at = monotonic()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        show_progress("")

    def show(self, text: str, share: float) -> None:
        if monotonic() - self._shown_at > (0.1 if sys.stderr.isatty() else _QUIET_SECONDS):
            self._shown_at = monotonic()
            if sys.stderr.isatty():
                show_progress(f"[{'#' * int(_BAR_WIDTH * share):{_BAR_WIDTH}}] {text}")
            else:
                print(text, file=sys.stderr, flush=True)

    def show_reading(self, text: str, share: float) -> None:
        """Shows the progress of reading a file. An empty text means that the file is read, and clears the bar."""
        if text:
            self.show(text, share)
        else:
            show_progress("")
