"""A mesh file, opened as a run with one frame and no units, so that every tool for a run's mesh works on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pathviz.formats.recording.archive import header_for
from pathviz.formats.trace.assembly import scratch_chunk_writer
from pathviz.formats.trace.trace import Trace
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.space import WORLD_UNITS, Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.mesh.navmesh import Navmesh

Y_UP = [0, 2, 1]  # the columns that turn x, y and z with y up into two axes of the ground and a height


@dataclass(eq=False, kw_only=True)
class MeshFile(Trace):
    mesh: Navmesh


def as_mesh_file(
    path: Path,
    mesh: Navmesh,
    maker: str,
    plane: str = "xy",
    about: str = "",
    notices: Sequence[str] = (),
    unit: str = WORLD_UNITS,
) -> MeshFile:
    """Wraps a mesh whose x and y are the file's own coordinates on `plane`. `maker` names the format, as "Detour"."""
    timeline = Timeline(maker)
    timeline.space = Space(plane, unit=unit)
    opened = MeshFile(
        path, timeline, header_for(timeline) | {"tick_rate": None, "about": about}, about=about, mesh=mesh
    )
    opened.notices = tuple(notices)
    writer = scratch_chunk_writer(opened)
    timeline.append(Frame(0, unknown_rows(0), mesh=mesh))
    writer.write_closing()
    writer.flush()
    return opened
