"""Flow and density, checked against PedPy on a measured crowd: 75 people who pass a gate 0.5 m wide.

The trajectories are demo data of PedPy (MIT, by the PedPy authors), from an experiment in Forschungszentrum Jülich's
Pedestrian Dynamics Data Archive.
"""

import math

import pytest
from meshes import rectangle
from scripted_traces import at
from tracing import jsonl

from pathviz.analysis.score.meter import score_of
from pathviz.formats.files import read_file

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("kernels")]
RATE = 25


@pytest.fixture
def path(data):
    return data / "trajectories" / "040_c_56_h-.txt"


@pytest.fixture
def pedpy():
    import pedpy

    return pedpy


def test_peak_density(path, pedpy):
    timeline = read_file(path).timeline
    rows = pedpy.load_trajectory(trajectory_file=path).data
    profiles = pedpy.compute_density_profile(
        data=rows[rows.frame % 12 == 0],
        walkable_area=pedpy.WalkableArea([(-3, -2), (3, -2), (3, 6), (-3, 6)]),
        grid_size=0.05,
        density_method=pedpy.DensityMethod.GAUSSIAN,
        gaussian_width=2 * timeline.roster[0].radius * math.sqrt(8 * math.log(2)),  # at half of its height
    )
    found = score_of(timeline)
    assert found.figures["peak_density"] == pytest.approx(max(profile.max() for profile in profiles), rel=0.02)
    assert found.text("peak_density").endswith(" per m²")


def test_flow(path, pedpy, write):
    """The file has no walls, so the crowd is put into a trace with a navmesh of the gate."""
    crowd = pedpy.load_trajectory(trajectory_file=path)
    floor = rectangle(-4, 0, 4, 7), rectangle(-0.25, -0.6, 0.25, 0), rectangle(-4, -5, 4, -0.6)
    lines = [at(0, "navmesh", polygons=[[corner[:2] for corner in one] for one in floor], agent_radius=0)]
    firsts, lasts = (crowd.data.groupby("id").frame.agg(end) for end in ("min", "max"))
    for frame, rows in crowd.data.groupby("frame"):
        units = [list(row) for row in zip(rows.id.tolist(), rows.x.tolist(), rows.y.tolist(), strict=True)]
        lines += [at(frame / RATE, "spawn", id=n, at=[x, y], radius=0.2) for n, x, y in units if firsts[n] == frame]
        lines.append(at(frame / RATE, "frame", units=units))
        lines += [at(frame / RATE, "remove", id=n) for n, _, _ in units if lasts[n] == frame]
    timeline = read_file(write("gate.jsonl", jsonl(*lines))).timeline
    [gate] = score_of(timeline).flows

    line = pedpy.MeasurementLine([(-0.5, -0.3), (0.5, -0.3)])
    times = pedpy.compute_n_t(traj_data=crowd, measurement_line=line)[1].frame / RATE
    assert (timeline.space.to_world(*gate.line.centre), gate.width, gate.crossings) == (
        pytest.approx((0, -0.3)),
        0.5,
        len(times),
    )
    assert gate.flow == pytest.approx((len(times) - 1) / (times.max() - times.min()), rel=0.02)
    assert gate.share == pytest.approx(gate.flow / gate.capacity)
