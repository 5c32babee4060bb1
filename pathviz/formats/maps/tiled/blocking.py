"""Decides what blocks in a Tiled map: what the user chose, or else what the map's own names suggest."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from pathviz.errors import error_at, quoted, suggestion
from pathviz.formats.maps import rasters
from pathviz.formats.maps.choices import Choices, Guess, GuessAnswer, Imported, named, sentences
from pathviz.formats.maps.format import TextFormat
from pathviz.formats.maps.links import Links
from pathviz.formats.maps.options import MapOptions, option_text
from pathviz.formats.maps.tiled.canvas import BlockedCanvas
from pathviz.formats.maps.tiled.cells import TILE_BITS
from pathviz.formats.maps.tiled.document import TiledLayer, TiledMap, TiledObject
from pathviz.formats.maps.tiled.hexagons import mesh_of_cells
from pathviz.formats.maps.tiled.outlines import Outline
from pathviz.formats.maps.tiled.properties import Properties, matches, property_text, split_property
from pathviz.formats.maps.values import Values, is_among
from pathviz.records import Mask

SUFFIXES = (".tmx", ".tmj")
_KEYS = ("layer", "property", "terrain", "shapes", "ignore_layer", "blocked", "invert", "subdivide", "as_squares")
_MOST_OFFERED = 200  # properties, and terrains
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
    document = TiledMap(path, text, links)
    if (options.subdivide or 1) > 1 and _is_mesh(document, options):
        raise error_at(path, None, f"this map is {document.orientation}, so --subdivide needs --as-squares")
    used = _used_tiles(document)
    properties = _properties(document, used)
    _check_properties(path, document, options)
    layers = tuple(dict.fromkeys(layer.name for layer in document.layers))
    terrains = tuple(dict.fromkeys(terrain.name for terrain in document.terrains))
    is_by_names = not (options.shapes or options.given().keys() & {"layer", "property", "terrain", "blocked"})
    taken = options.over(_by_names(document, used, properties)) if is_by_names else options
    taken = replace(
        taken,
        layer=_full_names(path, "layer", layers, taken.layer),
        ignore_layer=_full_names(path, "layer", layers, taken.ignore_layer),
        terrain=_full_names(path, "terrain", terrains, taken.terrain),
        property=taken.property or (),
        shapes=bool(taken.shapes),
    )
    blocked = _blocked(path, document, taken)
    drawn = [layer for layer in document.layers if layer.cells or any(one.outline for one in layer.objects)]
    guesses = []
    if is_by_names and drawn and not blocked.any():
        guesses.append(_what_blocks(drawn, terrains))
    keys = tuple(key for key in _KEYS if key != "as_squares" or document.stagger)
    offers = layers, tuple(properties[:_MOST_OFFERED]), terrains[:_MOST_OFFERED]
    choices = Choices(_summary(document, taken), keys, taken, *offers, tuple(guesses))
    blocked ^= bool(taken.invert)
    if _is_mesh(document, taken):
        counted = [layer for layer in document.layers if layer.name not in (taken.ignore_layer or ())]
        return Imported(mesh_of_cells(path, document, ~blocked, counted), choices)
    return Imported(rasters.ground_of(blocked, taken), choices)


def _is_mesh(document: TiledMap, options: MapOptions) -> bool:
    return document.stagger is not None and not options.as_squares


def _what_blocks(layers: list[TiledLayer], terrains: tuple[str, ...]) -> Guess:
    answers = [GuessAnswer("layer", layers[-1].name, "if all on that layer blocks")]
    offers = f"Its layers are {named(layer.name for layer in layers)}"
    if terrains:
        answers.append(GuessAnswer("terrain", terrains[-1], "if that terrain blocks"))
        offers += f", and its terrains are {named(terrains)}"
    if gids := [int((layer.cells.gids & TILE_BITS).max()) for layer in layers if layer.cells]:
        answers.append(
            GuessAnswer("blocked", str(max(gids)), "or another list of the gids that block, such as 3,54-83")
        )
    answers.append(GuessAnswer("blocked", "none", "if nothing blocks"))
    return Guess(f"nothing in this map is marked as a wall, so pathviz cannot tell what blocks. {offers}", (*answers,))


def _used_tiles(document: TiledMap) -> list[int]:
    """Returns the gids on tile layers whose tiles have properties, shapes or terrains."""
    used: set[int] = set()
    tiles = document.tiles.items()
    described = np.array([gid for gid, tile in tiles if tile.properties or tile.shapes or tile.marks], np.uint32)
    for cells in filter(None, (layer.cells for layer in document.layers if len(described))):
        used.update(described[np.isin(described, cells.gids & TILE_BITS)].tolist())
    return sorted(used)


def _all_properties(document: TiledMap, gids: list[int]) -> Iterator[Properties]:
    """Yields the properties of these tiles, and of every terrain, layer and object."""
    yield from {id(tile): tile.properties for tile in map(document.tiles.__getitem__, gids)}.values()
    yield from (terrain.properties for terrain in document.terrains)
    for layer in document.layers:
        yield layer.properties
        yield from (item.properties for item in layer.objects)


def _properties(document: TiledMap, used: list[int]) -> list[str]:
    found = {property_text(*pair) for properties in _all_properties(document, used) for pair in properties.items()}
    return sorted(found, key=lambda wanted: ("=" in wanted, wanted))


def _check_properties(path: Path, document: TiledMap, options: MapOptions) -> None:
    if not options.property:
        return
    known = sorted({name for properties in _all_properties(document, list(document.tiles)) for name in properties})
    for name, _ in map(split_property, options.property):
        if name not in known:
            raise error_at(path, None, f"nothing has the property {quoted(name)}. {suggestion(name, known)}")


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(re.sub(r"[\W\d_]", "", name.lower())))


def _by_names(document: TiledMap, used: list[int], properties: list[str]) -> MapOptions:
    """Returns what blocks according to the map's own names and shapes."""

    def layers(pattern: re.Pattern[str]) -> tuple[str, ...]:
        return tuple(one.name for one in document.layers if any(_is_named(pattern, name) for name in one.names))

    def suggests_blocking(name: str, value: str | None) -> bool:
        if name == "class":
            return _is_named(_BLOCKING_NAME, value or "")
        pattern = _OPEN_NAME if value in ("false", "0", "no") else _BLOCKING_NAME
        return value in (None, "1", "yes", "false", "0", "no") and _is_named(pattern, name.rpartition(".")[2])

    tiles = [document.tiles[gid] for gid in used] + [
        one.tile for layer in document.layers for one in layer.objects if one.tile
    ]
    blocking = tuple(wanted for wanted in properties if suggests_blocking(*split_property(wanted)))[:_MOST_GUESSED]
    terrains = tuple(one.name for one in document.terrains if _is_named(_BLOCKING_NAME, one.name.rpartition("/")[2]))
    marked = MapOptions(layers(_BLOCKING_NAME), blocking, shapes=any(tile.shapes for tile in tiles))
    if not _rules_in_words(marked) and layers(_OPEN_NAME):
        return MapOptions(layers(_OPEN_NAME), invert=True)
    return replace(marked, terrain=terrains)


def _full_names(path: Path, kind: str, known: tuple[str, ...], names: Iterable[str] | None) -> tuple[str, ...]:
    """Returns the layers or terrains that the user's names stand for.

    A name may leave out the groups or the set that it is in, or be that of a group or a set. A full name wins.
    """
    found: list[str] = []
    for name in names or ():
        part = f"/{name.strip().lower()}/"
        alike = [name] if name in known else [one for one in known if part in f"/{one.lower()}/"]
        if kind == "terrain":  # a set is often named after one of its terrains, and the others in it are then open
            alike = [one for one in alike if f"/{one.lower()}/".endswith(part)] or alike
        if not alike:
            raise error_at(path, None, f"there is no {kind} {quoted(name)}. {suggestion(name, known)}")
        found += alike
    return tuple(dict.fromkeys(found))


def _blocked(path: Path, document: TiledMap, options: MapOptions) -> Mask:
    canvas, wanted = (
        BlockedCanvas(path, document, options.subdivide or 1),
        [*map(split_property, options.property or ())],
    )

    def is_wanted(properties: Properties) -> bool:
        return any(matches(properties, name, value) for name, value in wanted)

    names = set(options.terrain or ())
    terrains = {one for one in document.terrains if one.name in names or is_wanted(one.properties)}
    marks = {
        gid: found
        for gid, tile in document.tiles.items()
        if (found := [mark for mark, terrain in tile.marks if terrain in terrains])
    }
    gids = _gids_among(document, options.blocked) if options.blocked else set()
    shaped = {gid for gid, tile in document.tiles.items() if tile.shapes and options.shapes}
    solid = gids | {gid for gid, tile in document.tiles.items() if is_wanted(tile.properties)}
    if document.stagger:  # a shape's pixels say little of where it is among such cells
        solid, shaped, marks = {*solid, *shaped, *marks}, set(), {}
    for layer in (layer for layer in document.layers if layer.name not in (options.ignore_layer or ())):
        is_whole = layer.name in (options.layer or ()) or is_wanted(layer.properties)
        _fill_cells(canvas, layer, None if is_whole else solid, shaped, marks)
        for item in layer.objects:
            is_solid = is_whole or is_wanted(item.properties) or item.gid in gids or item.gid in marks
            outlines = _outlines(item, is_solid, bool(options.shapes))
            if document.stagger and _is_mesh(document, options):
                canvas.fill_outlines_on_stagger(outlines, document.stagger)
            else:
                canvas.fill_outlines(outlines)
    return canvas.blocked


def _gids_among(document: TiledMap, values: Values) -> set[int]:
    """Returns the gids that the map uses and that are among these values."""
    found: set[int] = set()
    for layer in document.layers:
        of_objects = np.array([item.gid for item in layer.objects], np.uint32)
        for gids in [of_objects, layer.cells.gids & TILE_BITS] if layer.cells else [of_objects]:
            found.update(np.unique(gids[is_among(gids, values)]).tolist())
    return found - {0}


def _fill_cells(
    canvas: BlockedCanvas, layer: TiledLayer, solid: set[int] | None, shaped: set[int], marks: dict[int, list[int]]
) -> None:
    if layer.cells and solid != set():
        canvas.fill_cells(layer.cells, solid)
    if layer.cells and shaped:
        canvas.fill_shapes(layer.cells, shaped)
    if layer.cells and marks:
        canvas.fill_terrains(layer.cells, marks)


def _outlines(item: TiledObject, is_solid: bool, has_shapes: bool) -> Iterator[Outline]:
    """Yields the outlines that an object blocks.

    A tile's collision shapes are preferred, because its picture may be much larger, as a tree's is.
    """
    if has_shapes and item.tile is not None and item.tile.shapes and item.matrix is not None:
        yield from (shape.under(item.matrix) for shape in item.tile.shapes)
    elif is_solid and item.outline:
        yield item.outline


def _rules_in_words(options: MapOptions) -> list[str]:
    rules = []
    for noun, names in (("layer", options.layer), ("terrain", options.terrain)):
        if names:
            rules.append(f"{noun}{'s' if len(names) > 1 else ''} {named(names)}")
    if options.property:
        rules.append(f"what has the property {named(options.property)}")
    if options.blocked:
        rules.append(f"the gids {option_text(options.blocked)}")
    if options.shapes:
        rules.append("the tiles' collision shapes")
    return rules


def _summary(document: TiledMap, taken: MapOptions) -> str:
    rules, (left, top, _, _) = "; ".join(_rules_in_words(taken)), document.box
    parts = [f"a Tiled map, {document.orientation}".removesuffix(", orthogonal")]
    if taken.invert:
        parts.append(f"open: {rules}. The rest blocks" if rules else "everything blocks")
    else:
        parts.append(f"blocked: {rules}" if rules else "nothing blocks")
    if taken.ignore_layer:
        parts.append(f"ignored: {named(taken.ignore_layer)}")
    if _is_mesh(document, taken):
        parts.append("each open cell is a polygon of a mesh")
    elif document.stagger:
        parts.append("its rows and columns are laid out as squares")
    if document.is_infinite and not _is_mesh(document, taken):
        parts.append(f"it is infinite, and tile (0, 0) is its cell ({left}, {top})")
    if (taken.subdivide or 1) > 1:
        parts.append(f"a cell is {taken.subdivide}×{taken.subdivide} tiles")
    return sentences(*parts)


FORMAT = TextFormat(SUFFIXES, looks_like_tiled, read_tiled)
