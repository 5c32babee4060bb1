"""The meshes of the primitives: corners, normals and triangles. Solids stand on z = 0 and reach ±1 across."""

import numpy as np

from pathviz.records import Array

MeshArrays = tuple[Array, Array, Array]


def _quads(columns: int, rows: int) -> Array:
    """Returns the triangles of a lattice of (columns + 1) × (rows + 1) corners."""
    first = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    return np.asarray(first + np.array([0, 1, columns + 2, 0, columns + 2, columns + 1])).reshape(-1, 3)


def sheet(columns: int = 1, rows: int = 1) -> MeshArrays:
    x, y = np.meshgrid(np.linspace(-1, 1, columns + 1), np.linspace(-1, 1, rows + 1))
    corners = np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])
    return corners, np.tile([0.0, 0.0, 1.0], (len(corners), 1)), _quads(columns, rows)


def triangle() -> MeshArrays:
    return np.eye(3), np.eye(3), np.arange(3)


def _lathe(profile: list[tuple[float, float, float]], sides: int) -> MeshArrays:
    """Turns a profile of (radius, z, the normal's slope) about the z axis."""
    radius, z, slope = (np.array(column)[:, None] for column in zip(*profile, strict=True))
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    corners = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), z), axis=-1).reshape(-1, 3)
    normals = np.stack(
        np.broadcast_arrays(np.cos(slope) * np.cos(angle), np.cos(slope) * np.sin(angle), np.sin(slope)), axis=-1
    )
    triangles = _quads(sides, len(profile) - 1)
    a, b, c = corners[triangles].transpose(1, 0, 2)
    return corners, normals.reshape(-1, 3), triangles[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-9]


def cylinder() -> MeshArrays:
    return _lathe([(1, 0, 0), (1, 1, 0), (1, 1, np.pi / 2), (0, 1, np.pi / 2)], 14)


def cone() -> MeshArrays:
    return _lathe([(1, 0, 0.4), (0, 1, 0.7)], 6)


def sphere() -> MeshArrays:
    return _lathe([(np.cos(angle), np.sin(angle), angle) for angle in np.linspace(-np.pi / 2, np.pi / 2, 13)], 20)


def prism() -> MeshArrays:
    """Returns a prism with no bottom face, on the triangle (0, 0), (1, 0), (0, 1)."""
    base = np.array([(0.0, 0, 0), (1, 0, 0), (0, 1, 0)])
    corners, normals, up = [base + np.array([0, 0, 1])], [np.tile([0.0, 0, 1], (3, 1))], np.array([0, 0, 1])
    for start, end in zip(base, np.roll(base, -1, axis=0), strict=True):
        corners.append(np.array([start, end, start + up, end + up]))
        normals.append(np.tile(np.cross(end - start, up), (4, 1)))
    triangles = np.concatenate([np.array([[0, 1, 2]]), *(_quads(1, 1) + 3 + 4 * side for side in range(3))])
    return np.concatenate(corners), np.concatenate(normals), triangles


def box() -> MeshArrays:
    """Returns a box with no bottom face, since the camera is never below it."""
    corners, normals = [], []
    for normal, across in (
        ((0, 0, 1), (1, 0, 0)),
        *(((x, y, 0), (-y, x, 0)) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))),
    ):
        corners.append(normal + sheet()[0][:, :2] @ np.array([across, np.cross(normal, across)]))
        normals.append(np.tile(normal, (4, 1)))
    triangles = np.concatenate([_quads(1, 1) + 4 * face for face in range(len(corners))])
    return np.concatenate(corners) * (1, 1, 0.5) + (0, 0, 0.5), np.concatenate(normals), triangles
