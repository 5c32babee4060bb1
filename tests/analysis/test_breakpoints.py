import pytest
from meshes import BRIDGE, mesh_of

from pathviz.analysis.breakpoints import AREA, Breakpoint
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline, UnitInfo
from pathviz.world.rect import Rect


@pytest.mark.parametrize(("dragged_at", "unit"), [(0, 0), (3, 1)])
def test_an_area_keeps_to_the_floor_that_it_was_dragged_on(dragged_at, unit):
    timeline, rows = Timeline("test"), unknown_rows(2)
    timeline.roster += [UnitInfo("under"), UnitInfo("over")]
    rows["id"], rows["x"], rows["y"], rows["z"] = (0, 1), 10, 10, (0, 3)
    area = Breakpoint(AREA, area=Rect(9, 9, 2, 2))
    area.put_on_mesh(mesh_of(*BRIDGE), timeline.space, (dragged_at, float("nan")))
    assert str(area) == f"Entering an area: x 9, y 9 to x 11, y 11, near z {dragged_at}"
    assert area.in_frame(timeline, Frame(0, rows[:0]), Frame(1, rows)).unit == unit
    assert area.in_frame(timeline, Frame(0, rows[:0]), Frame(1, rows[[1 - unit]])) is None
