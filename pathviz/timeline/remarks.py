"""The chat and the markers of people who watched a run together."""

from typing import Annotated

from msgspec import Meta, Struct

LONGEST_REMARK, MOST_REMARKS = 500, 10_000
_Coordinate = Annotated[float, Meta(ge=-1e6, le=1e6)]


class Remark(Struct, frozen=True, omit_defaults=True):
    """A line of chat, or a marker on the map if `at` is given."""

    time: Annotated[float, Meta(ge=0, le=1e12)]
    author: Annotated[str, Meta(max_length=100)]
    text: Annotated[str, Meta(max_length=LONGEST_REMARK)]
    at: tuple[_Coordinate, _Coordinate] | None = None

    def __str__(self) -> str:
        if self.at is None:
            return f"{self.author}: {self.text}"
        marked = f"{self.author} marked {self.at[0]:g}, {self.at[1]:g}"
        return f"{marked}: {self.text}" if self.text else marked
