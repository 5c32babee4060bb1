"""Finds the faults of the navmesh at the playhead, in the background, and goes to them."""

from dataclasses import dataclass

import numpy as np

from pathviz.analysis.mesh_faults.finder import MeshVerdict, find_mesh_faults, has_only_a_mesh
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.primitives import Draw
from pathviz.overlays.findings import COLOR
from pathviz.overlays.mesh_faults import draw_chosen_spot
from pathviz.sources.jobs import BackgroundJob, LatestAnswer
from pathviz.timeline.findings import Finding, MeshSpot
from pathviz.world.rect import Rect


@dataclass
class MeshFaultsState:
    is_asked_for: bool = False
    radius: float = 0  # of the unit that gaps are judged by, in the game's own units; 0 for none
    finding: Finding | None = None  # the one that the user went to
    spot_number: int = 0  # and which of its places


def shows_only_a_mesh(work: Workspace, branch: Branch | None = None) -> bool:
    source = (branch or work.branch).source
    return source.is_over and has_only_a_mesh(source.timeline)


def is_checking_mesh(work: Workspace, branch: Branch | None = None) -> bool:
    is_wanted = work.state(MeshFaultsState).is_asked_for or shows_only_a_mesh(work, branch)
    return is_wanted and (branch or work.branch).source.timeline.at(work.playhead.time).mesh is not None


def mesh_job(work: Workspace, branch: Branch | None = None) -> LatestAnswer[MeshVerdict]:
    return work.branches.analysis_of(branch or work.branch).latest_answer("mesh faults")


def mesh_verdict(work: Workspace, branch: Branch | None = None) -> MeshVerdict | None:
    """Returns the faults of the mesh, if they are wanted. While a new check runs, it returns those of the last."""
    if not is_checking_mesh(work, branch):
        return None
    source, job, radius = (branch or work.branch).source, mesh_job(work, branch), work.state(MeshFaultsState).radius
    frame = source.timeline.at(work.playhead.time)

    def check(_: BackgroundJob) -> MeshVerdict:
        work.kernels.wait_for_meshes()
        return find_mesh_faults(source.timeline, frame.time, source.rules, radius)

    if not job.is_busy:  # a mesh may change faster than it can be checked
        work.kernels.start_loading_meshes()
        job.ask(work.jobs, (frame.mesh, radius), check)
    return job.answered[1] if job.answered else None


def go_to_mesh_fault(work: Workspace, finding: Finding, spot_number: int = 0) -> None:
    """Goes to one of a finding's places. The numbers go round, so -1 is the last."""
    state = work.state(MeshFaultsState)
    state.finding, state.spot_number = finding, spot_number % len(finding.spots)
    spot = finding.spots[state.spot_number]
    work.select(np.zeros(0, np.int64))  # the view would stay on a selected unit's floor
    work.look_at(Rect(*spot.at).widened(spot.reach), spot.height)


def chosen_spot(work: Workspace) -> MeshSpot | None:
    state = work.state(MeshFaultsState)
    is_current = state.finding is not None and any(state.finding is one for one in work.viewer.findings)
    return state.finding.spots[state.spot_number] if state.finding and is_current else None


def draw_chosen_fault(work: Workspace, draw: Draw) -> None:
    finding, spot = work.state(MeshFaultsState).finding, chosen_spot(work)
    if finding and spot and (mesh := work.timeline.at(finding.time).mesh):
        draw_chosen_spot(draw, spot, mesh, COLOR)
