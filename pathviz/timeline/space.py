"""Converts another engine's world coordinates to tiles, in which y points down."""

from dataclasses import dataclass
from typing import TypeVar

from pathviz.records import Floats
from pathviz.world.ground import Point

TILES, WORLD_UNITS = "tiles", "world units"

Coordinate = TypeVar("Coordinate", float, Floats)


@dataclass(frozen=True)
class Space:
    plane: str = "xy"
    flip: bool = False  # the plane's second axis points up the screen
    tile_size: float = 1
    origin: Point = (0, 0)
    rows: int = 0  # the map's height in tiles, which `flip` needs
    floor: float = 0  # the height of the map's lowest level
    unit: str = TILES  # the name of the engine's unit of length

    @property
    def up(self) -> str:
        return "z" if self.plane == "xy" else "y"

    @property
    def is_ours(self) -> bool:
        """True if the world coordinates are already tiles."""
        return (self.plane, self.flip, self.tile_size, self.origin) == ("xy", False, 1, (0, 0))

    def across(self, first: Coordinate) -> Coordinate:
        """Returns the x in tiles for a coordinate on the plane's first axis."""
        return (first - self.origin[0]) / self.tile_size

    def down(self, second: Coordinate) -> Coordinate:
        """Returns the y in tiles for a coordinate on the plane's second axis."""
        tiles = (second - self.origin[1]) / self.tile_size
        return self.rows - tiles if self.flip else tiles

    def height(self, up: Coordinate) -> Coordinate:
        return (up - self.floor) / self.tile_size

    def row(self, number: float) -> float:
        """Returns pathviz's number for one of the engine's rows of tiles."""
        return self.rows - 1 - number if self.flip else number

    def to_world(self, x: float, y: float) -> Point:
        y = self.rows - y if self.flip else y
        return self.origin[0] + x * self.tile_size, self.origin[1] + y * self.tile_size

    def up_of(self, height: float) -> float:
        """Returns a height in the engine's own coordinates."""
        return self.floor + height * self.tile_size

    def length(self, tiles: float, decimals: int = 2) -> str:
        """Returns a length as text in the engine's own unit, such as "3.50 m"."""
        return f"{self.number(tiles, decimals)} {self.unit}"

    def number(self, tiles: float, decimals: int = 2) -> str:
        """Returns a length as `length` does, without the unit. Unless that is tiles, the decimals suit the size."""
        length = tiles * self.tile_size
        if self.unit != TILES:
            decimals = 0 if abs(length) >= 100 else max(decimals, int(abs(length) < 10))
        return f"{length:.{decimals}f}"

    def name_of(self, x: float, y: float) -> str:
        """Returns a position as text in the engine's own coordinates, such as "x 12.5, z 40"."""
        return ", ".join(f"{axis} {value:.6g}" for axis, value in zip(self.plane, self.to_world(x, y), strict=True))
