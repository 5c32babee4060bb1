"""The debug primitives of a chunk: those of its frames, and the lasting ones that begin in it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pathviz.draw.batches import INSTANCE_FLOATS, Batch, Shape
from pathviz.draw.lasting import Lasting
from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.tables import cut
from pathviz.records import Array


def encode_drawings(frames: Sequence[Sequence[Batch]]) -> tuple[dict[str, Array], list[Any]]:
    """The arrays, and the facts of each batch."""
    if not (numbers := {batch: i for i, batch in enumerate(dict.fromkeys(one for own in frames for one in own))}):
        return {}, []
    arrays = {
        "drawing.instances": np.concatenate([batch.instances for batch in numbers]).T,
        "drawing.counts": np.array([len(batch.instances) for batch in numbers], np.int32),
        "drawing.shown": np.array([numbers[batch] for batches in frames for batch in batches], np.int32),
        "frame.drawings": np.array([len(batches) for batches in frames], np.int32),
    }
    for batch, number in numbers.items():
        if batch.values is not None and batch.ramp is not None:
            arrays |= {f"drawing.values.{number}": batch.values, f"drawing.ramp.{number}": batch.ramp}
    return arrays, [
        [one.shape.name.lower(), one.layer, one.on_top, None if one.texts is None else one.texts.tolist()]
        for one in numbers
    ]


def decode_drawings(arrays: Mapping[str, Array], facts: Sequence[Any]) -> list[tuple[Batch, ...]]:
    table = np.ascontiguousarray(arrays["drawing.instances"].reshape(INSTANCE_FLOATS, -1).T, np.float32)
    require(np.isfinite(table), "a primitive")
    batches = []
    for number, (instances, given) in enumerate(zip(cut(table, arrays["drawing.counts"]), facts, strict=True)):
        shape, layer, on_top, texts = Shape[given[0].upper()], given[1], given[2], given[3]
        own = {"texts": np.array([*map(str, texts)])} if shape is Shape.TEXT else {}
        require(shape is not Shape.TEXT or len(texts) in (1, len(instances)), "a text")
        if shape is Shape.GRID:
            own = {name: arrays[f"drawing.{name}.{number}"].astype(np.float32) for name in ("values", "ramp")}
            require(all(one.ndim == 2 and one.size for one in own.values()) and own["ramp"].shape[1] == 4, "a grid")
        batches.append(Batch(shape, instances, str(layer), bool(on_top), 0, **own))
    return [tuple(batches[i] for i in own) for own in cut(arrays["drawing.shown"].tolist(), arrays["frame.drawings"])]


def pack_lasting(drawings: Sequence[Lasting]) -> bytes:
    batches, starts, ends = zip(*drawings, strict=True)
    arrays, facts = encode_drawings([batches])
    return pack(arrays | {"starts": np.concatenate(starts), "ends": np.concatenate(ends)}, drawings=facts)


def read_lasting(bundle: Bundle) -> list[Lasting]:
    [batches] = decode_drawings(bundle.arrays, bundle.facts["drawings"])
    counts = np.array([len(batch.instances) for batch in batches])
    starts, ends = (cut(bundle.arrays[name].astype(np.float64).ravel(), counts) for name in ("starts", "ends"))
    return [Lasting(*parts) for parts in zip(batches, starts, ends, strict=True)]
