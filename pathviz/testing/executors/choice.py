"""Choosing a crew."""

from contextlib import AbstractContextManager

from pathviz.extras import require
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.local import LocalExecutor
from pathviz.testing.executors.tasks import Executor


def executor_for(
    rig: EngineUnderTest, runs: int, jobs: int | None, scheduler: str | None = None
) -> AbstractContextManager[Executor]:
    if not scheduler:
        return LocalExecutor(rig, jobs, runs)
    require("distributed", "cluster", "--scheduler")
    from pathviz.testing.executors.cluster import ClusterExecutor

    return ClusterExecutor(rig, scheduler)
