import threading

import pytest
from gaming import until

from pathviz.errors import InputError
from pathviz.sources.jobs import JobRunner, LatestAnswer


@pytest.fixture
def errors():
    return []


@pytest.fixture
def jobs(errors):
    yield (jobs := JobRunner(errors.append))
    jobs.close()


def test_results_and_errors_are_handed_over_only_by_collect(jobs, errors):
    def refuse():
        raise InputError("no")

    results = []
    for work in (lambda: 1, refuse, lambda: 1 / 0):
        jobs.start("Dividing", work, results.append).join()
    assert (results, errors) == ([], [])
    jobs.collect()
    assert (results, str(errors[0]), jobs.awaited) == ([1], "no", [])
    assert str(errors[1]).startswith("Dividing failed on a fault in pathviz:\nTraceback")


def test_only_a_job_that_can_be_discarded_is_cancelled(jobs):
    go, delivered, discarded = threading.Event(), [], []
    jobs.start("Saving", lambda: go.wait() and "saved", delivered.append)
    jobs.start("Opening", lambda: go.wait() and "opened", delivered.append, discard=discarded.append)
    jobs.cancel_discardable()
    assert jobs.label == "Saving"
    go.set()
    jobs.close()
    assert (delivered, discarded) == (["saved"], ["opened"])


def test_a_new_question_cancels_the_one_before_without_an_error(jobs, errors):
    worker = LatestAnswer()
    assert worker.ask(jobs, "slow", lambda job: job.sleep(600)) is None
    assert until(lambda: worker.ask(jobs, "quick", lambda job: 42)) == 42
    jobs.collect()
    assert errors == []
