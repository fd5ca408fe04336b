"""Against a real Dask cluster on this machine's loopback address."""

import socket

import distributed
import psutil
import pytest

from grader.batch import cluster, run
from grader.batch.run import grade_batch
from grader.errors import GraderError, UsageError
from tests.batch.classes import NO_MINIMAX, RIGHT, contents, is_gone, wait_for, write_class


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )


def test_a_cluster_equals_a_local_run_though_a_worker_is_killed(tmp_path, monkeypatch):
    students = {f"s{number}": RIGHT for number in range(12)} | {
        "ada": NO_MINIMAX,
        "basil": {"a.pdf": "%PDF-"},
    }
    source = write_class(tmp_path / "class", **students)
    grade_batch("nim", source, tmp_path / "local", jobs=4)
    family = []

    with local_cluster(2) as dask:

        def kill_a_busy_worker(done, total):
            if done == 1:
                busy = [
                    w for w in dask.workers.values() if dask.scheduler.workers[w.worker_address].processing
                ]
                victim = psutil.Process(busy[0].pid)
                family.extend(wait_for(lambda: victim.children(recursive=True)))
                victim.kill()

        address = dask.scheduler_address
        grade_batch("nim", source, tmp_path / "dask", scheduler=address, progress=kill_a_busy_worker)
        assert contents(tmp_path / "dask") == contents(tmp_path / "local")
        assert family
        wait_for(lambda: all(map(is_gone, family)), 10)

        monkeypatch.setattr(run, "code_digest", lambda: "another")
        with pytest.raises(GraderError, match=r"worker at tcp://127\.0\.0\.1:\d+ has another version"):
            grade_batch("nim", source, tmp_path / "other", scheduler=address)
    assert not (tmp_path / "other").exists()


def test_a_worker_that_joins_late_checks_its_version():
    with pytest.raises(GraderError, match="another version"):
        cluster.do_remotely("batch", "another", b"", b"")


def test_a_cluster_without_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0)
    source = write_class(tmp_path / "class", ada=RIGHT)
    with local_cluster(0) as dask, pytest.raises(GraderError, match="has had no worker"):
        grade_batch("nim", source, tmp_path / "out", scheduler=dask.scheduler_address)


def test_no_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    source = write_class(tmp_path / "class", ada=RIGHT)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(GraderError, match="no Dask scheduler answered"):
            grade_batch("nim", source, tmp_path / "out", scheduler=f"tcp://{address}")
        with pytest.raises(UsageError, match="not a scheduler's address"):
            grade_batch("nim", source, tmp_path / "out", scheduler=f"nonsense://{address}")
