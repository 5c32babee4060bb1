"""The job that keeps an index of events up to date with its source."""

from pathviz.sources.jobs import BackgroundJob
from pathviz.timeline.event_index import EventIndex

_POLL_SECONDS = 0.1


def follow_events(index: EventIndex, job: BackgroundJob) -> None:
    """Reads the events that exist, and then each as it comes, until the job is cancelled."""
    while True:
        index.read_on(job.is_cancelled)
        job.sleep(_POLL_SECONDS)
