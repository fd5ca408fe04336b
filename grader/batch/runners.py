"""Where jobs are done: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing

from grader.batch.worker import Job, Output, Worker
from grader.batch.worker_pool import WorkerPool, do_locally, usable_cores
from grader.errors import UsageError

Runner = Callable[[Iterator[Job]], Iterable[list[Output]]]
"""Does jobs, and gives their outputs a few at a time, as they are ready."""


def check_jobs(jobs: int | None, scheduler: str | None) -> None:
    if jobs is not None and (jobs < 1 or scheduler is not None):
        raise UsageError("--jobs is a number of local workers: at least 1, and of no use with --scheduler.")


def open_runner(
    stack: ExitStack, worker: Worker[Job, Output], jobs: int | None, scheduler: str | None, code: str
) -> Runner[Job, Output]:
    """It lasts until the stack is closed. A cluster's machines must have the grader with this ``code``."""
    if scheduler is None:
        pool = stack.enter_context(closing(WorkerPool(worker)))
        return lambda work: stack.enter_context(closing(do_locally(work, pool, jobs or usable_cores())))
    from grader.batch import cluster

    client = stack.enter_context(cluster.connect(scheduler, code))
    return lambda work: cluster.do_on_cluster(work, worker, client, code)
