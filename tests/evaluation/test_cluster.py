"""A real Dask scheduler and two workers, on loopback."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

import camels
from tests import synthetic
from tests.evaluation import misfits
from tests.evaluation.test_evaluate import by_name, wait_until


@pytest.fixture
def cluster(home):
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as started:
        yield started


def test_scores_equal_local_ones_and_survive_a_killed_worker(cluster, tmp_path, monkeypatch):
    log, frame = tmp_path / "fits", synthetic.ratings()
    algorithms = ["surprise.SVD", "surprise.KNNBasic", misfits.entry(misfits.mean, log=str(log), pause=1)]
    with Client(cluster, set_as_default=False) as client:
        nodes = set(client.run(lambda: psutil.Process().pid).values())
    with ThreadPoolExecutor(1) as side:
        running = side.submit(camels.evaluate, frame, algorithms, folds=2, scheduler=cluster.scheduler_address)
        wait_until(lambda: running.done() or (log.exists() and log.read_text()))
        node = int(log.read_text().split()[1])
        assert node in nodes
        psutil.Process(node).kill()
        remote = running.result(300)
    assert set(by_name(remote, "status").values()) == {"ok"}
    monkeypatch.setenv("CAMELS_HOME", str(tmp_path))
    assert by_name(remote, "fold_scores") == by_name(camels.evaluate(frame, algorithms, folds=2), "fold_scores")
