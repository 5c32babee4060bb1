"""The checks that every reader of a mesh file makes, before it allocates memory or trusts an index."""

from collections.abc import Callable

import numpy as np

from pathviz import limits
from pathviz.errors import InputError
from pathviz.records import Array, Mask

MOST_CORNERS = 6 * limits.MESH_POLYGONS  # of all the polygons of a file

MakeError = Callable[[str], InputError]  # gets a cause, and adds the file and the place
ErrorOf = Callable[[int, str], InputError]  # gets the index of the item at fault, and a cause


def check_size(make_error: MakeError, *, polygons: int = 0, corners: int = 0, links: int = 0) -> None:
    for count, most, name in (
        (polygons, limits.MESH_POLYGONS, "polygons"),
        (corners, MOST_CORNERS, "corners"),
        (links, limits.MESH_LINKS, "links"),
    ):
        if count > most:
            raise make_error(f"the mesh is over the limit of {most:,} {name}")


def refuse_first(is_wrong: Mask, error_of: ErrorOf, cause: str, values: Array | None = None) -> None:
    """Raises an error for the first wrong item, if there is one. Its value replaces "{}" in the cause."""
    if is_wrong.any():
        first = int(is_wrong.argmax())
        raise error_of(first, cause if values is None else cause.format(f"{values[first]:.12g}"))


def check_points(points: Array, error_of: ErrorOf) -> None:
    """Refuses rows of coordinates that are infinite, not numbers, or too large to compute with."""
    values, axes = points.ravel(), points.shape[1]
    cause = f"a coordinate is {{}}, and should be a number within {limits.MESH_COORDINATE:,.0f} of 0"
    is_wrong = ~(np.abs(values) <= limits.MESH_COORDINATE)
    refuse_first(is_wrong, lambda index, cause: error_of(index // axes, cause), cause, values)
