"""Folds on a real Dask scheduler and two workers, each a process of its own."""

import functools
import os
import socket
import subprocess
import sys
import time
from dataclasses import replace

import distributed
import pandas as pd
import pytest

from multialt import registry
from multialt.api import evaluate_cohort
from multialt.config.settings import Config
from multialt.errors import ConfigError, PluginError
from multialt.evaluation import workers
from tests.evaluation import dask_node
from tests.evaluation.cohorts import QUICK, evaluated, made_up
from tests.planning.plans import planned

TABLE = made_up({"well": 50, "ill": 40})


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    monkeypatch.setattr(distributed.utils, "_get_ip", dask_node.never_get_ip)


@pytest.fixture
def start(tmp_path):
    """Start a node, and return its process. All are ended afterwards."""
    started = []

    def start(*scheduler):
        command = [sys.executable, dask_node.__file__, str(tmp_path), *scheduler]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def address_of(process):
    address = process.stdout.readline().strip()
    assert address.startswith("tcp://127.0.0.1:")
    return address


def test_a_cluster(start, monkeypatch):
    scheduler = address_of(start())
    with monkeypatch.context() as patch:
        patch.setattr(workers, "_PATIENCE", 1)
        with pytest.raises(ConfigError, match="has no workers"):
            evaluated(TABLE, scheduler=scheduler)
    nodes = [start(scheduler), start(scheduler)]
    addresses = [address_of(node) for node in nodes]

    installed = registry.installed()
    ours_alone = replace(installed.find("alternative", "lda"), name="home-made")
    monkeypatch.setattr(installed, "kinds", [*installed.kinds, ours_alone])
    with pytest.raises(PluginError, match=r"(?s)worker tcp://127.0.0.1.*'home-made'.*same plugins"):
        evaluated(TABLE, alternatives=["home-made"], scheduler=scheduler)

    config = Config().overridden(target="truth", healthy="well", alternatives=QUICK, repeats=3)
    cohort = config.read_cohort(TABLE)
    local, remote = evaluate_cohort(config, cohort), evaluate_cohort(config, cohort, scheduler=scheduler)
    with distributed.Client(scheduler, set_as_default=False) as client:
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(done[address] > 0 for address in addresses)

    assert planned(TABLE, folds=2, scheduler=scheduler).summary == planned(TABLE, folds=2).summary

    def lose_one(done, total):
        if done >= 1:  # two folds may be reported at once
            nodes[0].kill()

    survived = evaluate_cohort(config, cohort, scheduler=scheduler, progress=lose_one)
    assert nodes[0].wait() != 0
    for result in (remote, survived):
        assert result.summary == local.summary
        pd.testing.assert_frame_equal(result.patients, local.patients, check_exact=True)


def test_a_cluster_that_fails_ends_the_run(start, monkeypatch):
    scheduler_process = start()
    scheduler = address_of(scheduler_process)
    nodes = [start(scheduler)]
    address_of(nodes[0])
    cluster = workers.Workers(scheduler=scheduler)

    def replace_the_dead(done, total):
        if nodes[-1].poll() is not None:
            nodes.append(start(scheduler))

    with pytest.raises(ValueError, match="invalid literal"):
        cluster.run([functools.partial(int, "a task's own error")], Config(), None)
    with pytest.raises(workers.ClusterError, match=r"given up: 4 workers died.*tcp://127.0.0.1.*memory"):
        cluster.run([functools.partial(os._exit, 1)], Config(), replace_the_dead)
    assert [node.wait() for node in nodes[:4]] == [1] * 4

    replace_the_dead(0, 0)
    monkeypatch.setattr(workers, "_RETURN_SECONDS", 0.5)
    with pytest.raises(workers.ClusterError, match="Every worker was lost, and none returned"):
        cluster.run([functools.partial(os._exit, 1)], Config(), None)

    address_of(start(scheduler))
    monkeypatch.setattr(workers, "_PATIENCE", 1)
    polls = iter([None, scheduler_process])

    def lose_the_scheduler(done, total):
        if process := next(polls, None):
            process.kill()

    with pytest.raises(workers.ClusterError, match=f"The scheduler at {scheduler} was lost"):
        cluster.run([functools.partial(time.sleep, 60)], Config(), lose_the_scheduler)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(workers, "_PATIENCE", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held but not listening, so nobody else's service can be there
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ConfigError, match=f"Cannot reach a Dask scheduler at {address}"):
            evaluated(TABLE, scheduler=address)


def test_an_empty_address_is_refused():
    with pytest.raises(ConfigError, match="host and port"):
        evaluated(TABLE, scheduler="")
