"""What blocks in a Tiled map: what the user chose, or else what the map's own names suggest."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from pathviz.errors import error_at, quoted, suggestion
from pathviz.formats.maps import rasters
from pathviz.formats.maps.choices import Choices, Imported, named, sentences
from pathviz.formats.maps.format import TextFormat
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions, spelt
from pathviz.formats.maps.tiled.canvas import Canvas
from pathviz.formats.maps.tiled.cells import TILE_BITS
from pathviz.formats.maps.tiled.document import Document, Layer, Thing
from pathviz.formats.maps.tiled.outlines import Outline
from pathviz.formats.maps.tiled.properties import Properties, matches, offered, split
from pathviz.records import Mask

SUFFIXES = (".tmx", ".tmj")
_KEYS = ("layer", "property", "shapes", "ignore_layer", "blocked", "invert", "subdivide")
_MOST_OFFERED = 200  # properties
_MOST_GUESSED = 20
_XML = re.compile(r"^[ \t]*<(\?xml|!doctype\s+map|map\s|tileset\s|template>)", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r'"(tilewidth|tiledversion)"\s*:', re.IGNORECASE)
_OURS = re.compile(r'\nmap:|"events"\s*:\s*\[')  # a scenario or a search, which may quote anything
_BLOCKS = (
    "collisions?|collides?|colliders?|collidable|walls?|obstacles?|block(ed|ing|ers?)|solids?|impassable|unwalkable"
)
_OPEN = "walkable|passable"
_BLOCKING_NAME, _OPEN_NAME = (
    re.compile(f"(is|has|tile|object|ge)?({words})(layer|tiles?|objects?|shapes?|areas?|map|mask)?")
    for words in (_BLOCKS, _OPEN)
)


def looks_like_tiled(path: Path, text: str) -> bool:
    if path.suffix.lower() in SUFFIXES or (_XML.search(text, 0, 1000) and not _OURS.search(text)):
        return True
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    return is_json and bool(_JSON.search(text)) and not _OURS.search(text)


def read_tiled(path: Path, text: str, options: MapOptions, links: Links) -> Imported:
    options.check(path, "a Tiled map", _KEYS)
    document = Document(path, text, links)
    used = _used_tiles(document)
    properties = _properties(document, used)
    _check_properties(path, document, options)
    is_guessed = (options.layer, options.property, options.blocked) == (None,) * 3 and not options.shapes
    taken = options.over(_guess(document, used, properties)) if is_guessed else options
    whole, ignored = (_layers_named(path, document, names or ()) for names in (taken.layer, taken.ignore_layer))
    blocked = _blocked(path, document, taken, whole, ignored)
    taken = replace(taken, layer=whole, ignore_layer=ignored, property=taken.property or (), shapes=bool(taken.shapes))
    layers = tuple(dict.fromkeys(layer.name for layer in document.layers))
    is_undecided = is_guessed and bool(layers) and not _rules(taken)
    summary = _summary(document, taken, is_undecided)
    choices = Choices(summary, _KEYS, taken, layers, tuple(properties[:_MOST_OFFERED]), is_undecided)
    return Imported(rasters.ground_of(blocked ^ bool(taken.invert), taken), choices)


def _used_tiles(document: Document) -> list[int]:
    """The gids of those on tile layers that have properties or shapes."""
    used: set[int] = set()
    described = np.array([gid for gid, tile in document.tiles.items() if tile.properties or tile.shapes], np.uint32)
    for cells in filter(None, (layer.cells for layer in document.layers if len(described))):
        used.update(described[np.isin(described, cells.gids & TILE_BITS)].tolist())
    return sorted(used)


def _bearers(document: Document, gids: list[int]) -> Iterator[Properties]:
    yield from {id(tile): tile.properties for tile in map(document.tiles.__getitem__, gids)}.values()
    for layer in document.layers:
        yield layer.properties
        yield from (thing.properties for thing in layer.things)


def _properties(document: Document, used: list[int]) -> list[str]:
    found = {offered(*pair) for properties in _bearers(document, used) for pair in properties.items()}
    return sorted(found, key=lambda wanted: ("=" in wanted, wanted))


def _check_properties(path: Path, document: Document, options: MapOptions) -> None:
    if not options.property:
        return
    known = sorted({name for properties in _bearers(document, list(document.tiles)) for name in properties})
    for name, _ in map(split, options.property):
        if name not in known:
            raise error_at(path, None, f"nothing has the property {quoted(name)}. {suggestion(name, known)}")


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(re.sub(r"[\W\d_]", "", name.lower())))


def _guess(document: Document, used: list[int], properties: list[str]) -> MapOptions:
    def layers(pattern: re.Pattern[str]) -> tuple[str, ...]:
        return tuple(one.name for one in document.layers if any(_is_named(pattern, name) for name in one.names))

    def is_telling(name: str, value: str | None) -> bool:
        if name == "class":
            return _is_named(_BLOCKING_NAME, value or "")
        pattern = _OPEN_NAME if value in ("false", "0", "no") else _BLOCKING_NAME
        return value in (None, "1", "yes", "false", "0", "no") and _is_named(pattern, name.rpartition(".")[2])

    tiles = [document.tiles[gid] for gid in used] + [
        one.tile for layer in document.layers for one in layer.things if one.tile
    ]
    telling = tuple(wanted for wanted in properties if is_telling(*split(wanted)))[:_MOST_GUESSED]
    guess = MapOptions(layers(_BLOCKING_NAME), telling, any(tile.shapes for tile in tiles))
    return MapOptions(layers(_OPEN_NAME), invert=True) if layers(_OPEN_NAME) and not _rules(guess) else guess


def _layers_named(path: Path, document: Document, names: tuple[str, ...]) -> tuple[str, ...]:
    """A name is a layer's or a group's, with or without the groups that it is in. A whole name wins."""
    found: list[str] = []
    known = [layer.name for layer in document.layers]
    for name in names:
        part = f"/{name.strip().lower()}/"
        if not (alike := [name] if name in known else [one for one in known if part in f"/{one.lower()}/"]):
            raise error_at(path, None, f"there is no layer {quoted(name)}. {suggestion(name, dict.fromkeys(known))}")
        found += alike
    return tuple(dict.fromkeys(found))


def _blocked(
    path: Path, document: Document, options: MapOptions, whole: tuple[str, ...], ignored: tuple[str, ...]
) -> Mask:
    canvas, wanted = Canvas(path, document, options.subdivide or 1), [*map(split, options.property or ())]

    def is_wanted(properties: Properties) -> bool:
        return any(matches(properties, name, value) for name, value in wanted)

    gids = {int(gid) for gid in options.blocked or () if 0 < gid <= TILE_BITS}
    shaped = {gid for gid, tile in document.tiles.items() if tile.shapes and options.shapes}
    solid = gids | {gid for gid, tile in document.tiles.items() if is_wanted(tile.properties)}
    if document.is_staggered:  # a shape's pixels say little of where it is among such cells
        solid, shaped = solid | shaped, set()
    for layer in (layer for layer in document.layers if layer.name not in ignored):
        is_whole = layer.name in whole or is_wanted(layer.properties)
        _fill_cells(canvas, layer, None if is_whole else solid, shaped)
        for thing in layer.things:
            is_solid = is_whole or is_wanted(thing.properties) or thing.gid in gids
            canvas.fill_outlines(_outlines(thing, is_solid, bool(options.shapes)))
    return canvas.blocked


def _fill_cells(canvas: Canvas, layer: Layer, solid: set[int] | None, shaped: set[int]) -> None:
    if layer.cells and solid != set():
        canvas.fill_cells(layer.cells, solid)
    if layer.cells and shaped:
        canvas.fill_shapes(layer.cells, shaped)


def _outlines(thing: Thing, is_solid: bool, has_shapes: bool) -> Iterator[Outline]:
    """A tile's shapes say more than its picture does, of which a tree's is mostly crown."""
    if has_shapes and thing.tile is not None and thing.tile.shapes and thing.matrix is not None:
        yield from (shape.under(thing.matrix) for shape in thing.tile.shapes)
    elif is_solid and thing.outline:
        yield thing.outline


def _rules(options: MapOptions) -> list[str]:
    layers = options.layer or ()
    rules = [f"layer{'s' * (len(layers) > 1)} {named(layers)}"] * bool(layers)
    rules += [f"what has the property {named(options.property or ())}"] * bool(options.property)
    rules += [f"the gids {spelt(options.blocked)}"] * bool(options.blocked)
    return rules + ["the tiles' collision shapes"] * bool(options.shapes)


def _summary(document: Document, taken: MapOptions, is_undecided: bool) -> str:
    rules, (left, top, _, _) = "; ".join(_rules(taken)), document.box
    if taken.invert:
        choice = f"open: {rules}. The rest blocks" if rules else "everything blocks"
    else:
        choice = f"blocked: {rules}" if rules else "nothing blocks"
    return sentences(
        f"a Tiled map, {document.orientation}".removesuffix(", orthogonal"),
        choice + ", since no layer, property or shape is marked as a wall" * (is_undecided and not taken.invert),
        f"ignored: {named(taken.ignore_layer or ())}" * bool(taken.ignore_layer),
        "its rows and columns are laid out as squares, so neighbours and distances differ" * document.is_staggered,
        f"it is infinite, and tile (0, 0) is its cell ({left}, {top})" * document.is_infinite,
        f"a cell is {taken.subdivide}×{taken.subdivide} tiles" * ((taken.subdivide or 1) > 1),
    )


FORMAT = TextFormat(SUFFIXES, looks_like_tiled, read_tiled)
