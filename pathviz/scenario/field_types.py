"""Field types that carry their limits. msgspec checks the limits when it reads a recording or a network message.

A number is "an int or a float" so that it is read back as it was written: 20 stays 20, and does not become 20.0.
"""

from typing import Annotated

from msgspec import Meta

from pathviz import limits

HIGHEST_LEVEL = 9  # of the terrain, because a scenario gives each tile's height as one digit
_FARTHEST = 20 * limits.MAP_SIDE
_COORDINATES, _LENGTHS = Meta(ge=-_FARTHEST, le=_FARTHEST), Meta(ge=0, le=_FARTHEST)
_AMOUNTS = Meta(ge=0, le=10**12)
_DURATIONS, _TICK_RATES = Meta(ge=0, le=int(limits.DURATION)), Meta(ge=1, le=limits.TICK_RATE)

Coordinate = Annotated[int, _COORDINATES] | Annotated[float, _COORDINATES]
Length = Annotated[int, _LENGTHS] | Annotated[float, _LENGTHS]
Amount = Annotated[int, _AMOUNTS] | Annotated[float, _AMOUNTS]  # of seconds, tiles or trips
Duration = Annotated[int, _DURATIONS] | Annotated[float, _DURATIONS]
TickRate = Annotated[int, _TICK_RATES] | Annotated[float, _TICK_RATES]
Position = tuple[Coordinate, Coordinate]
Positions = Annotated[tuple[Position, ...], Meta(min_length=1)]
Level = Annotated[int, Meta(ge=0, le=HIGHEST_LEVEL)]
UnitCount = Annotated[int, Meta(ge=1, le=limits.UNITS)]
UnitNumbers = tuple[Annotated[int, Meta(ge=0, le=2**31)], ...]
PlayerOrTeam = Annotated[int, Meta(ge=0, le=limits.PLAYERS)]
Seed = Annotated[int, Meta(ge=0, le=limits.SEED)]
Tick = Annotated[int, Meta(ge=0, le=10**15)]
