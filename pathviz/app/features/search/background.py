"""The slow parts of the Search panel: auditing a search, and running every query of a .scen file."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from pathviz.analysis.findings.search_auditor import audit_search
from pathviz.analysis.searches.faults import SearchFault
from pathviz.app.features.search.probing import query_for
from pathviz.errors import InputError
from pathviz.formats.movingai import BenchmarkQuery, read_queries
from pathviz.search.pather import Pather
from pathviz.sources.jobs import BackgroundJob, JobRunner, LatestAnswer
from pathviz.timeline.paths import SearchOptions, SearchRecord
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground


class QueryEffort(NamedTuple):
    expansions: int
    number: int  # in its file, from 1
    query: BenchmarkQuery


class SearchJobs:
    def __init__(self) -> None:
        self._audits, self._efforts = LatestAnswer[list[SearchFault]](), LatestAnswer[list[QueryEffort] | str]()
        self.progress = 0.0

    def faults(self, jobs: JobRunner, timeline: Timeline, search: SearchRecord) -> list[SearchFault] | None:
        frame = timeline.at(search.time)
        return self._audits.ask(jobs, search, lambda _: audit_search(Pather(), timeline, frame, search))

    def efforts(
        self, jobs: JobRunner, path: Path, ground: Ground, options: SearchOptions
    ) -> list[QueryEffort] | str | None:
        """Returns every query with its expansions, the hardest first, or what is wrong with the file.

        None until known.
        """

        def measure(job: BackgroundJob) -> list[QueryEffort] | str:
            try:
                queries, efforts = read_queries(path, ground), list[QueryEffort]()
            except InputError as error:
                return str(error)

            def work(first: int) -> None:
                pather = Pather()
                for index in range(first, len(queries), threads):
                    if job.is_cancelled():
                        break
                    route = pather.route(query_for(ground, queries[index], options))
                    efforts.append(QueryEffort(route.expansions, index + 1, queries[index]))
                    self.progress = len(efforts) / len(queries)

            with ThreadPoolExecutor(threads := os.cpu_count() or 1) as pool:
                list(pool.map(work, range(threads)))
            return sorted(efforts, key=lambda effort: (-effort.expansions, effort.number))

        return self._efforts.ask(jobs, (path, ground, options), measure)
