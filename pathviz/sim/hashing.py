"""A hash for each part of the state, so that two runs can say where they differ as well as when."""

from functools import lru_cache

import numpy as np
import xxhash

from pathviz.records import Array
from pathviz.sim.simulation import Simulation, digest_of
from pathviz.sim.version import TABLES, UNIT_FIELDS, VERSIONED

_FIELD_BITS = 16  # enough to say which field differs; "units" has the full hash


def part_hashes(sim: Simulation) -> Array:
    """Returns a hash for each of `version.PARTS`, in that order."""
    world, parts = sim.world, sim.part_digests()
    hot, versioned = (int.from_bytes(parts[name]) for name in TABLES), (parts[name] for name in VERSIONED)
    whole = np.array([int.from_bytes(digest_of(parts)), *hot, *map(xxhash.xxh3_64_intdigest, versioned)], np.uint64)
    fields = np.einsum("u,uf->f", _weights(len(world.units)), world.units.view(np.uint64).reshape(-1, len(UNIT_FIELDS)))
    return np.concatenate([whole, world.now.view(np.uint64), fields >> np.uint64(64 - _FIELD_BITS)])


@lru_cache(4)
def _weights(units: int) -> Array:
    """Returns a scrambled odd multiplier for each unit, so that simple changes to two units do not cancel out."""
    return np.array([xxhash.xxh3_64_intdigest(unit.to_bytes(8)) | 1 for unit in range(units)], np.uint64)
