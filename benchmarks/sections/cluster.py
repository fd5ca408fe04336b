"""Two Dask workers beside two local ones."""

from collections.abc import Iterator
from logging import CRITICAL
from typing import Any

from benchmarks.bench import Bench
from benchmarks.figures import Row, share
from benchmarks.processes import pinned
from benchmarks.sections.rubrics import right_nim


def dask(bench: Bench) -> Iterator[Row]:
    import distributed

    new_cluster: Any = distributed.LocalCluster
    with (
        pinned(2),
        new_cluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Without a dashboard the scheduler still serves its health page, by default on every interface.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(bench.new_folder("dask")),
            silence_logs=CRITICAL,
        ) as cluster,
    ):
        remote, local = bench.by_turns(
            right_nim(bench, 2, "--scheduler", cluster.scheduler_address), right_nim(bench, 2)
        )
    yield share("`nim` on two Dask workers, against two local ones", remote.each, local.each)
    bench.notes.append(
        "The Dask cluster is already running on 127.0.0.1, with one thread a worker. "
        "Its scheduler, its workers and the command share two cores. It idles during the local runs."
    )
