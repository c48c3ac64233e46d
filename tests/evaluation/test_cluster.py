"""Suites on a Dask cluster."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from suites import (
    PATIENCE_SECONDS,
    SPEC,
    dying_learner,
    line_count,
    table,
    timeless,
    wait_until,
)

import cutbound as cb
from cutbound.evaluation.trial import WORKER_DIED


@pytest.fixture(scope="module")
def shared_client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    import dask

    # With no allowance, a single death makes Dask give up on all that the worker held.
    settings = {
        "distributed.scheduler.allowed-failures": 0,
        "distributed.scheduler.worker-ttl": None,
        "distributed.comm.timeouts.connect": PATIENCE_SECONDS,
        "distributed.comm.timeouts.tcp": PATIENCE_SECONDS,
        "temporary-directory": str(tmp_path_factory.mktemp("dask")),
    }
    with (
        dask.config.set(settings),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=None,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def client(shared_client):
    yield shared_client
    # Neither the next test nor the cluster's end may meet a worker that is still restarting.
    shared_client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
    wait_until(lambda: not shared_client.cluster.scheduler.tasks)


def plans_on(client):
    scheduler = client.cluster.scheduler
    return [name for name in [*scheduler.plugins, *scheduler.worker_plugins] if "cutbound" in name]


def test_a_cluster_outlives_a_killed_worker(client, tmp_path):
    output = tmp_path / "results.csv"
    settings = {"trials": 8, "learners": {"diffusion": "diffusion"} | dying_learner(tmp_path, 1)}
    result = cb.evaluate(SPEC, client=client, output=output, **settings)
    assert (tmp_path / "death0").exists()
    arrivals = (tmp_path / "arrivals").read_text().split()
    assert len(arrivals) == len(set(arrivals)) >= 2
    assert len(table(output)) == 16
    assert timeless(result.rows) == timeless(cb.evaluate(SPEC, n_jobs=1, **settings).rows)
    assert not plans_on(client)


def test_a_trial_that_kills_every_worker_takes_no_other_with_it(client):
    learners = [lambda *_: os._exit(1), "mincut", "harmonic"]
    result = cb.evaluate(SPEC, trials=1, learners=learners, client=client.scheduler.address)
    assert [row["crash"] for row in result.rows] == [WORKER_DIED, None, None]


def test_a_late_worker_of_another_release_runs_no_trial(tmp_path):
    distributed = pytest.importorskip("distributed")
    output = tmp_path / "results.csv"
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=0,
            threads_per_worker=1,
            memory_limit=None,
            local_directory=tmp_path,
            preload="import cutbound; cutbound.__version__ = '0.0.1'",
            scheduler_kwargs={"dashboard": False},
            **local,
        ) as cluster,
        ThreadPoolExecutor(1) as pool,
    ):
        run = pool.submit(cb.evaluate, SPEC, output=output, client=cluster.scheduler_address)
        wait_until(lambda: cluster.scheduler.tasks or run.done())
        cluster.scale(1)
        with pytest.raises(ValueError, match=r"A worker has cutbound 0\.0\.1"):
            run.result(PATIENCE_SECONDS)
    assert table(output) == []


def test_a_killed_client_leaves_no_graph_on_the_cluster(client, tmp_path):
    output = tmp_path / "results.csv"
    command = [sys.executable, "-m", "cutbound", "evaluate", SPEC, "--trials", "1000"]
    with subprocess.Popen([*command, "-o", output, "--scheduler", client.scheduler.address]) as run:
        try:
            wait_until(lambda: line_count(output) > 1)
            assert plans_on(client)
        finally:
            run.kill()
    wait_until(lambda: not plans_on(client))
