"""A call that kills or hangs its process stops no other."""

import os
import re
import time

import pytest

from pdx.engine import cluster, local
from pdx.engine.workers import Pools

LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture
def fragile_square():
    def square(number):
        if number == 13:
            os._exit(1)
        if number == 14:
            re.fullmatch("(a+)+b", "a" * 99)  # it never ends, and holds the interpreter's lock
        if number < 0:
            raise KeyError(number)
        return number**2

    return square


@pytest.mark.parametrize("jobs", [1, 2])
def test_only_the_call_that_crashes_has_no_result(fragile_square, jobs):
    numbers = [1, 13, 2, 3, 4, 5, 6, 7, 13]
    results = {}
    local.run_isolated(fragile_square, [(number,) for number in numbers], results.__setitem__, jobs)
    assert results == dict(enumerate([1, None, 4, 9, 16, 25, 36, 49, None]))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_hang_is_told_from_a_crash_and_the_others_go_on(fragile_square, jobs):
    results = {}
    local.run_isolated(fragile_square, [(1,), (14,), (2,), (13,), (3,)], results.__setitem__, jobs, seconds=1)
    assert results == dict(enumerate([1, local.Hung(1), 4, None, 9]))


def test_the_limit_is_for_each_call_and_not_for_their_sum():
    def process_after_a_while():
        time.sleep(0.3)
        return os.getpid()

    results = {}
    local.run_isolated(process_after_a_while, [()] * 6, results.__setitem__, 1, seconds=1.5)
    assert len(results) == 6
    assert len(set(results.values())) == 1


def test_an_error_is_not_taken_for_a_crash(fragile_square):
    with pytest.raises(KeyError):
        local.run_isolated(fragile_square, [(1,), (-1,)], print, 1)


def test_this_process_works_if_no_other_can_be_started(fragile_square, monkeypatch):
    def refuse(*_):
        raise OSError("no more processes")

    monkeypatch.setattr(Pools, "get", refuse)
    results = {}
    local.run_isolated(fragile_square, [(2,), (3,)], results.__setitem__, 2)
    assert results == {0: 4, 1: 9}


def test_a_cluster_goes_on_after_a_crash_but_raises_an_error(fragile_square):
    distributed = pytest.importorskip("distributed")
    dask = pytest.importorskip("dask")
    results = {}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as workers,
    ):
        address = workers.scheduler_address
        cluster.run_all(fragile_square, [(13,)], results.__setitem__, address, survive_crashes=True)
        assert results == {0: None}
        with pytest.raises(KeyError):
            cluster.run_all(fragile_square, [(-1,)], print, address, survive_crashes=True)
