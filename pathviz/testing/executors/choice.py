"""Chooses the local executor or the cluster one."""

from contextlib import AbstractContextManager

from pathviz.extras import require
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.executors.local import LocalExecutor
from pathviz.testing.executors.tasks import Executor


def executor_for(
    under_test: EngineUnderTest, runs: int, jobs: int | None, scheduler: str | None = None
) -> AbstractContextManager[Executor]:
    if not scheduler:
        return LocalExecutor(under_test, jobs, runs)
    require("distributed", "cluster", "--scheduler")
    from pathviz.testing.executors.cluster import ClusterExecutor

    return ClusterExecutor(under_test, scheduler)
