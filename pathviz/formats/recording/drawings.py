"""The debug primitives of a chunk: those of its frames, and the lasting ones that begin in it."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import convert

from pathviz.draw.batches import INSTANCE_FLOATS, Batch, Shape
from pathviz.draw.lasting import Lasting
from pathviz.formats.recording.bundles import Bundle, pack, require
from pathviz.formats.recording.tables import split_by_counts
from pathviz.records import Array

BatchFacts = tuple[str, str, bool, list[str] | None]  # shape, layer, whether it is on top, and any texts


def encode_drawings(frames: Sequence[Sequence[Batch]]) -> tuple[dict[str, Array], list[BatchFacts]]:
    """Returns the arrays of these frames' batches, and each batch's shape, layer and texts."""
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
        (one.shape.name.lower(), str(one.layer), bool(one.on_top), None if one.texts is None else one.texts.tolist())
        for one in numbers
    ]


def decode_drawings(arrays: Mapping[str, Array], facts: Sequence[BatchFacts]) -> list[tuple[Batch, ...]]:
    table = np.ascontiguousarray(arrays["drawing.instances"].reshape(INSTANCE_FLOATS, -1).T, np.float32)
    require(np.isfinite(table), "a primitive")
    batches = []
    parts = split_by_counts(table, arrays["drawing.counts"])
    for number, (instances, (shape_name, layer, on_top, texts)) in enumerate(zip(parts, facts, strict=True)):
        shape, own = Shape[shape_name.upper()], dict[str, Array]()
        if shape is Shape.TEXT:
            require(texts is not None and len(texts) in (1, len(instances)), "a text")
            own = {"texts": np.array(texts)}
        if shape is Shape.GRID:
            own = {name: arrays[f"drawing.{name}.{number}"].astype(np.float32) for name in ("values", "ramp")}
            require(all(one.ndim == 2 and one.size for one in own.values()) and own["ramp"].shape[1] == 4, "a grid")
        batches.append(Batch(shape, instances, layer, on_top, 0, own.get("texts"), own.get("values"), own.get("ramp")))
    return [
        tuple(batches[i] for i in own)
        for own in split_by_counts(arrays["drawing.shown"].tolist(), arrays["frame.drawings"])
    ]


def pack_lasting(drawings: Sequence[Lasting]) -> bytes:
    batches, starts, ends = zip(*drawings, strict=True)
    arrays, facts = encode_drawings([batches])
    return pack(arrays | {"starts": np.concatenate(starts), "ends": np.concatenate(ends)}, drawings=facts)


def read_lasting(bundle: Bundle) -> list[Lasting]:
    [batches] = decode_drawings(bundle.arrays, convert(bundle.facts["drawings"], list[BatchFacts]))
    counts = np.array([len(batch.instances) for batch in batches])
    starts, ends = (
        split_by_counts(bundle.arrays[name].astype(np.float64).ravel(), counts) for name in ("starts", "ends")
    )
    return [Lasting(*parts) for parts in zip(batches, starts, ends, strict=True)]
