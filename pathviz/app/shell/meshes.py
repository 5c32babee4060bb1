"""Prepares navmeshes for drawing, in the background if they are large or their kernels are not ready."""

from pathviz.app.shell.kernels import KernelLoader
from pathviz.render.mesh_model import MeshModel
from pathviz.sources.jobs import BackgroundJob, JobRunner
from pathviz.world.mesh.navmesh import Navmesh

_SMALL = 2000  # polygons; a mesh with no more is prepared between two frames
_KEPT = 4


class MeshLoader:
    def __init__(self, jobs: JobRunner, kernels: KernelLoader) -> None:
        self._jobs, self._kernels = jobs, kernels
        self._models: dict[Navmesh, MeshModel] = {}  # the one that was used last comes last
        self._asked: Navmesh | None = None
        self._job: BackgroundJob | None = None

    def model_for(self, mesh: Navmesh, shown: MeshModel | None) -> MeshModel:
        """Returns the mesh's model. Until that is ready, it returns the version that is `shown`, or a rough model."""
        self._kernels.start_loading_meshes()
        if mesh in self._models:
            return self._keep(self._models[mesh])
        if self._kernels.can_draw_meshes and sum(map(len, mesh.parts)) <= _SMALL:
            return self._keep(MeshModel(mesh))
        if self._job is None or self._job.is_cancelled() or (not self._job.is_running and self._asked is not mesh):
            self._start(mesh, "" if shown is not None and shown.has_cells else "Joining the navmesh's polygons")
        return self._newest_version(shown) if shown else MeshModel(mesh, has_cells=False)

    def _newest_version(self, shown: MeshModel) -> MeshModel:
        """Returns a version that was finished after the shown one, since a mesh may change faster than it is made."""
        newest = next(reversed(self._models.values()), shown)
        is_same_level = not {*newest.mesh.parts}.isdisjoint(shown.mesh.parts)
        return newest if is_same_level else shown

    def _start(self, mesh: Navmesh, label: str) -> None:
        def prepare() -> MeshModel:
            self._kernels.wait_to_draw_meshes()
            return MeshModel(mesh)

        def deliver(model: MeshModel) -> None:
            self._keep(model)
            self._asked = None

        self._asked, self._job = mesh, self._jobs.start(label, prepare, deliver, discard=lambda _: None)

    def _keep(self, model: MeshModel) -> MeshModel:
        self._models.pop(model.mesh, None)
        self._models = dict([*self._models.items(), (model.mesh, model)][-_KEPT:])
        return model
