"""Builds a scene's tree of nodes, with the scenes that it instances, and finds where each node is in the world."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pathviz.errors import error_at, quoted
from pathviz.formats.meshes.godot.documents import GodotDocument, GodotObject, GodotProperty
from pathviz.formats.meshes.godot.project import GodotProject
from pathviz.formats.meshes.godot.text import text_in
from pathviz.records import Floats

MOST_NODES = 500_000  # with those of every instance
DEEPEST_NODE, DEEPEST_INSTANCE = 100, 16

_TEXT_SCENES = (".tscn", ".escn")
# A node under one of these does not move with the nodes above it.
_WITHOUT_POSITION = {"Node", "CanvasLayer", "Viewport", "SubViewport", "WorldEnvironment", "AnimationPlayer", "Timer"}


@dataclass(frozen=True)
class _TreeNode:
    """A node and its children. Instances of a scene share its nodes, and copy only those that they change."""

    document: GodotDocument  # the one that may change it
    type: str
    properties: ChainMap[str, GodotProperty]
    children: ChainMap[str, "_TreeNode"]

    def changed_in(self, document: GodotDocument) -> "_TreeNode":
        properties, children = self.properties.new_child(), self.children.new_child()
        return replace(self, document=document, properties=properties, children=children)


@dataclass(frozen=True)
class PlacedNode:
    node: GodotObject
    parent: "PlacedNode | None" = None
    depth: int = 0

    def to_world(self, points: Floats) -> Floats:
        """Returns points of 2 or 3 axes, which are given in this node's coordinates, in the world's."""
        with np.errstate(all="ignore"):  # the result is checked
            matrix = self._matrix_2d if points.shape[1] == 2 else self._matrix_3d
            return np.asarray(points @ matrix[:-1, :-1].T + matrix[:-1, -1])

    @property
    def _anchor(self) -> "PlacedNode | None":
        """The node that this one moves with."""
        is_free = self.parent is None or self.parent.node.type in _WITHOUT_POSITION
        return None if is_free or self.node.flag("top_level", False) else self.parent

    @cached_property
    def _matrix_3d(self) -> Floats:
        own = np.eye(4)
        if transform := self.node.find("transform"):
            numbers = transform.numbers(12)
            own[:3, :3], own[:3, 3] = numbers[:9].reshape(3, 3), numbers[9:]
        return self._anchor._matrix_3d @ own if self._anchor else own

    @cached_property
    def _matrix_2d(self) -> Floats:
        own, node = np.eye(3), self.node
        turn, skew = node.number("rotation", 0), node.number("skew", 0)
        own[:2, :2] = [[np.cos(turn), -np.sin(turn + skew)], [np.sin(turn), np.cos(turn + skew)]]
        if scale := node.find("scale"):
            own[:2, :2] *= scale.numbers(2)
        if position := node.find("position"):
            own[:2, 2] = position.numbers(2)
        return self._anchor._matrix_2d @ own if self._anchor else own


class SceneTree:
    def __init__(self, document: GodotDocument, project: GodotProject) -> None:
        self._document, self._project = document, project
        self._roots: dict[GodotDocument, _TreeNode] = {}
        self.unread: dict[str, None] = {}  # the names of instanced scenes that are missing or binary

    def nodes(self) -> Iterator[PlacedNode]:
        """Yields every node, in the order of Godot's scene tree."""
        path, count = self._document.path, 0
        waiting: list[tuple[_TreeNode, PlacedNode | None]] = [(self._root_of(self._document, 0), None)]
        while waiting:
            node, parent = waiting.pop()
            placed = PlacedNode(GodotObject(node.type, node.properties), parent, parent.depth + 1 if parent else 0)
            waiting += [(child, placed) for child in reversed([*node.children.values()])]
            count += 1
            if count + len(waiting) > MOST_NODES:
                raise error_at(path, None, f"with its instances, the scene is over the limit of {MOST_NODES:,} nodes")
            if placed.depth > DEEPEST_NODE:
                raise error_at(path, None, f"the scene's nodes are nested more than {DEEPEST_NODE} deep")
            yield placed

    def _root_of(self, document: GodotDocument, depth: int) -> _TreeNode:
        if document not in self._roots:
            if not document.nodes:
                raise error_at(document.path, None, "this Godot file should be a scene, but it has no nodes")
            root = self._new_node(document, document.nodes[0], depth)
            root.properties.update(document.nodes[0].properties)
            for given in document.nodes[1:]:
                self._add(root, given, depth)
            self._roots[document] = root
        return self._roots[document]

    def _add(self, root: _TreeNode, given: GodotObject, depth: int) -> None:
        """Adds a node under its parent. One with no type and no instance changes a node that an instance has."""
        node, document = root, root.document
        for name in text_in(given.header, "parent").split("/", DEEPEST_NODE):
            node = node if name in (".", "") else _own_child(node, name)
        name = text_in(given.header, "name")
        if given.type or "instance" in given.header:
            node.children[name] = self._new_node(document, given, depth)
        _own_child(node, name).properties.update(given.properties)

    def _new_node(self, document: GodotDocument, given: GodotObject, depth: int) -> _TreeNode:
        if instance := given.header.get("instance"):
            name = self._project.name_in(instance)
            if name.lower().endswith(_TEXT_SCENES) and self._project.find(instance):
                if depth >= DEEPEST_INSTANCE:
                    cause = f"scenes instance each other more than {DEEPEST_INSTANCE} deep, at {quoted(name)}"
                    raise document.error(instance.offset, cause)
                return self._root_of(self._project.document(instance), depth + 1).changed_in(document)
            if name.lower().endswith((*_TEXT_SCENES, ".scn")):  # the others are imported models
                self.unread[name] = None
        return _TreeNode(document, given.type, ChainMap(), ChainMap())


def _own_child(parent: _TreeNode, name: str) -> _TreeNode:
    """Returns a child that the parent's document may change. One within an unread scene is made with no type."""
    child = parent.children.get(name) or _TreeNode(parent.document, "", ChainMap(), ChainMap())
    parent.children[name] = child if child.document is parent.document else child.changed_in(parent.document)
    return parent.children[name]
