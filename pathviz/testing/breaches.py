"""Breaches: failures that apply to every run, whatever its scenario expects."""

from dataclasses import dataclass

# After one of these, the run says nothing about its scenario. "cast" means that the trace has the wrong units.
FATAL_KINDS = ("crash", "hang", "bad_trace", "cut_short", "cast", "declaration", "exception", "refusal", "network")


@dataclass(frozen=True)
class Breach:
    kind: str
    time: float
    text: str


class Breaches:
    """The breaches of one run. Only the first of each kind is kept."""

    def __init__(self) -> None:
        self._first: dict[str, Breach] = {}

    def __contains__(self, kind: str) -> bool:
        return kind in self._first

    def add(self, kind: str, time: float, text: str) -> None:
        self._first.setdefault(kind, Breach(kind, time, f"at {round(time, 3):g} s, {text}"))

    def in_order(self) -> list[Breach]:
        return sorted(self._first.values(), key=lambda breach: breach.time)
