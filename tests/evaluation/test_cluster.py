"""A real Dask scheduler and two workers, on loopback."""

import json
import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

import camels
from camels.evaluation.jobs import Job
from camels.evaluation.pool import open_pool
from tests import synthetic
from tests.evaluation import misfits
from tests.evaluation.test_evaluate import by_name, wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    options["env"] = {"CAMELS_HOME": str(tmp_path_factory.mktemp("nodes"))}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as started:
        yield started


@pytest.fixture
def client(cluster):
    with Client(cluster, set_as_default=False) as connected:
        connected.wait_for_workers(2)
        yield connected
        assert not any(connected.run(lambda: len(psutil.Process().children())).values())


@dataclass
class Traced:
    """A payload that writes down each process that it arrives in."""

    key: str
    log: str

    def __setstate__(self, state):
        self.__dict__ = state
        with Path(self.log).open("a") as file:
            file.write(f"{self.key} {os.getpid()}\n")


@dataclass
class Nap:
    seconds: float

    def warm_up(self, payload):
        pass

    def run(self, payload):
        time.sleep(self.seconds)
        return payload.key, os.getppid()


def test_data_reaches_each_worker_once_and_closing_stops_what_runs(cluster, client, tmp_path):
    log, used = tmp_path / "arrivals", set()
    payloads = [Traced(key, str(log)) for key in ("validation", "test")]
    nodes = set(client.run(os.getpid).values())
    with closing(open_pool(scheduler=cluster.scheduler_address)) as pool:
        for payload in payloads * 2:
            futures = [pool.submit(payload, Job(Nap(0.1), 60, 2**30)) for _ in range(4)]
            used |= {future.result(120).value for future in futures}
            client.amm.run_once()  # Dask drops the copies that nothing is using
        pool.submit(payloads[0], Job(Nap(600), 600, 2**30))
        wait_until(lambda: any(client.processing().values()))
    arrivals = Counter((key, int(pid)) for key, pid in map(str.split, log.read_text().splitlines()))
    assert {node for _, node in used} == nodes
    assert {arrivals[pair] for pair in used} == {1}


def test_tune_and_a_batch_give_what_they_give_locally(cluster, client, tmp_path, monkeypatch):
    for seed in (1, 2):
        synthetic.ratings(seed=seed).to_csv(tmp_path / f"{seed}.csv", index=False)
    (tmp_path / "sets.csv").write_text("file\n1.csv\n2.csv\n")

    def run(place, **options):
        monkeypatch.setenv("CAMELS_HOME", str(tmp_path / place))
        tuned = camels.tune(tmp_path / "1.csv", "surprise.SVD", trials=3, sampler="random", folds=1, **options)
        donated = camels.donate(tmp_path / "sets.csv", "surprise.SVD", batch=True, folds=1, **options)
        records = [json.loads(Path(path).read_text()) for path in donated["records"]]
        assert (len(tuned["trials"]), len(records)) == (3, 2)
        return tuned["params"], tuned["test_score"], [by_name(record, "scores") for record in records]

    assert run("remote", scheduler=cluster.scheduler_address) == run("local", jobs=2)


def test_scores_equal_local_ones_and_survive_a_killed_worker(cluster, client, tmp_path, monkeypatch):
    log, frame = tmp_path / "fits", synthetic.ratings()
    algorithms = ["surprise.SVD", "surprise.KNNBasic", misfits.entry(misfits.mean, log=str(log), pause=1)]
    nodes = set(client.run(os.getpid).values())
    with ThreadPoolExecutor(1) as side:
        running = side.submit(camels.evaluate, frame, algorithms, folds=2, scheduler=cluster.scheduler_address)
        wait_until(lambda: running.done() or (log.exists() and log.read_text()))
        node = int(log.read_text().split()[1])
        assert node in nodes
        psutil.Process(node).kill()
        remote = running.result(300)
    assert set(by_name(remote, "status").values()) == {"ok"}, [result.get("message") for result in remote["results"]]
    monkeypatch.setenv("CAMELS_HOME", str(tmp_path))
    assert by_name(remote, "fold_scores") == by_name(camels.evaluate(frame, algorithms, folds=2), "fold_scores")
