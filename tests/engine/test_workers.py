import os
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

from pdx.engine import local
from pdx.engine.workers import head_start, kept


def in_a_worker(function):
    results = {}
    local.run_isolated(function, [()], results.__setitem__, 1)
    return results[0]


@kept()
def test_the_next_piece_of_work_has_the_same_worker():
    first = in_a_worker(os.getpid)
    assert first != os.getpid()
    assert in_a_worker(os.getpid) == first


@kept()
def test_a_worker_that_was_killed_while_idle_is_replaced():
    first = psutil.Process(in_a_worker(os.getpid))
    first.kill()
    assert in_a_worker(os.getpid) not in (first.pid, os.getpid(), None)


@kept()
def test_a_thread_stops_only_its_own_workers():
    first = in_a_worker(os.getpid)
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(in_a_worker, os.getpid).result()
    assert other != first
    assert in_a_worker(os.getpid) == first


def test_the_next_run_has_new_workers_in_the_new_folder(tmp_path, monkeypatch):
    first = in_a_worker(os.getpid)
    assert not psutil.pid_exists(first)
    monkeypatch.chdir(tmp_path)
    assert in_a_worker(os.getcwd) == str(tmp_path)


def test_a_head_start_imports_in_the_workers_and_ends_them():
    with head_start(1, ["colorsys"]):
        has_imported, worker = in_a_worker(lambda: ("colorsys" in sys.modules, os.getpid()))
    assert has_imported
    assert not psutil.pid_exists(worker)
