import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from contextlib import suppress

import loky
import numpy as np
import psutil
import pytest

from pdx.engine import local
from pdx.engine.workers import Pools, kept


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


@pytest.fixture(autouse=True)
def _workers_start_at_once(monkeypatch):
    monkeypatch.setattr(local, "SECONDS_ALONE", 0)


@pytest.fixture
def shared_with_a_worker(tmp_path):
    """Wraps a function so that this process finishes no call before a worker has begun one."""
    parent = os.getpid()
    began = tmp_path / "began"

    def wrap(in_a_worker):
        def function(number):
            if os.getpid() != parent:
                began.touch()
                return in_a_worker(number)
            for _ in range(3000):
                if began.exists():
                    return number
                time.sleep(0.02)
            raise TimeoutError("no worker began")

        return function

    return wrap


def results_of(function, count, jobs=2):
    results = []
    local.run_all(function, [(number,) for number in range(count)], lambda *pair: results.append(pair), jobs)
    return sorted(results)


def each_once(count):
    return [(number, number) for number in range(count)]


def test_short_work_starts_no_pool(monkeypatch):
    monkeypatch.setattr(local, "SECONDS_ALONE", 60)
    with kept() as pools:
        assert results_of(abs, 50) == each_once(50)
        assert not pools.started


def test_long_work_is_shared_and_each_call_is_done_once(shared_with_a_worker):
    assert results_of(shared_with_a_worker(abs), 200) == each_once(200)


def test_every_job_is_a_process_that_works_at_the_same_time(tmp_path):
    def meet(_):
        (tmp_path / str(os.getpid())).touch()
        for _ in range(3000):
            if len(list(tmp_path.iterdir())) == 3:
                return os.getpid()
            time.sleep(0.02)
        raise TimeoutError("the others never came")

    assert len({process for _, process in results_of(meet, 3, jobs=3)}) == 3


def test_results_arrive_while_this_process_is_busy_and_are_not_kept():
    parent = os.getpid()
    arrived = []
    most_alive = 0

    def function(number):
        return np.full(10, number)

    class Busy:
        """Only the worker is sent the plain function."""

        def __call__(self, number):
            assert os.getpid() == parent
            until(lambda: len(arrived) == 99)
            return function(number)

        def __reduce__(self):
            return next, (iter([function]),)

    def done(position, result):
        nonlocal most_alive
        arrived.append(weakref.ref(result))
        most_alive = max(most_alive, sum(reference() is not None for reference in arrived))

    local.run_all(Busy(), [(number,) for number in range(100)], done, jobs=2)
    assert len(arrived) == 100
    assert most_alive < 10


def test_an_error_in_any_process_stops_the_run():
    with pytest.raises(ZeroDivisionError):
        local.run_all(divmod, [(1, 1)] * 5 + [(1, 0)], lambda *_: None, jobs=2)


def test_an_error_in_a_worker_is_raised_here(shared_with_a_worker):
    with pytest.raises(ZeroDivisionError):
        results_of(shared_with_a_worker(lambda number: number / 0), 20)


def test_an_error_while_saving_a_workers_result_is_raised_here(shared_with_a_worker):
    def done(position, result):
        if result == "from a worker":
            raise OSError("the disk is full")

    with pytest.raises(OSError, match="the disk is full"):
        local.run_all(shared_with_a_worker(lambda _: "from a worker"), [(0,), (1,)], done, jobs=2)


def test_the_calls_of_a_worker_that_died_are_done_here(shared_with_a_worker):
    assert results_of(shared_with_a_worker(lambda _: os._exit(1)), 20) == each_once(20)


def test_calls_that_cannot_be_sent_are_done_here(monkeypatch):
    lock = threading.Lock()
    asked = threading.Event()
    get = Pools.get
    monkeypatch.setattr(Pools, "get", lambda *arguments: asked.set() or get(*arguments))

    def function(number):
        with lock:
            until(asked.is_set)
            time.sleep(0.02)
            return number

    assert results_of(function, 20) == each_once(20)


def test_the_work_is_done_where_no_process_can_start(monkeypatch):
    asked = threading.Event()

    def refuse(*_, **__):
        asked.set()
        raise OSError("no semaphores")

    def function(number):
        until(asked.is_set)
        return number

    monkeypatch.setattr(loky, "ProcessPoolExecutor", refuse)
    assert results_of(function, 20) == each_once(20)


ENDLESS_RUN = """
import os, sys, time
from pathlib import Path
from pdx.engine import local

def hold():
    Path(f"held_{os.getpid()}").touch()
    time.sleep(600)

try:
    local.run_all(hold, [()] * 20, print, jobs=2)
except KeyboardInterrupt:
    sys.exit("Interrupted.")
"""


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def is_starting_worker(process):
    with suppress(psutil.Error):
        return "popen_loky" in " ".join(process.cmdline()) and process.memory_info().rss > 14e6
    return False


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["Ctrl-C", "Ctrl-C as a worker starts", "kill -9"])
def test_a_stopped_run_is_quiet_and_leaves_no_worker(tmp_path, how):
    words = [sys.executable, "-c", ENDLESS_RUN]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        try:
            parent = psutil.Process(process.pid)
            if how == "Ctrl-C as a worker starts":
                until(lambda: any(is_starting_worker(child) for child in parent.children()))
            else:
                until(lambda: len(list(tmp_path.glob("held_*"))) == 2)
            children = parent.children(recursive=True)
            if how == "kill -9":
                process.kill()
                assert "Traceback" not in process.communicate(timeout=60)[1]
            else:
                os.killpg(process.pid, signal.SIGINT)
                assert process.communicate(timeout=60)[1] == "Interrupted.\n"
            until(lambda: not any(is_alive(child) for child in children))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
