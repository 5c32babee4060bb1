"""The version of the engine, by which a recording knows whether this engine can continue it."""

import xxhash

from pathviz.scenario.parameters import Params
from pathviz.sim.reasons import PHRASES
from pathviz.sim.state import Globals, Group, Order, OrderStop, Unit, Waypoint
from pathviz.timeline.timeline import REFERENCE_ENGINE, Hashing

ENGINE = REFERENCE_ENGINE
REVISION = 2  # of its behaviour. Raise it with any change to what units do

TABLES = ("params", "units", "orders", "stops", "groups")
VERSIONED = ("ground", "unit_types", "paths", "path_cache")
UNIT_FIELDS = Unit.dtype.names or ()
PARTS = (
    "state",  # the whole state
    *TABLES,
    *VERSIONED,
    *(f"now.{name}" for name in Globals.dtype.names or ()),  # these are the values themselves
    *(f"units.{name}" for name in UNIT_FIELDS),
)
_RECORDS = [record.dtype.names for record in (Globals, Params, Unit, Order, OrderStop, Group, Waypoint)]
HASHING = Hashing(xxhash.xxh3_64_hexdigest(repr((_RECORDS, [*PHRASES.values()])).encode()), PARTS)
