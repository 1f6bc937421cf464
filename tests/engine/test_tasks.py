import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pdx.engine.tasks import Task, perform_all
from pdx.store.workspace import Workspace, claim


def scale(shared, factor):
    return {"factor": factor, "values": shared * factor}


def tasks_of(function, shared):
    return [Task(f"times_{factor}", function, shared, factor, size=factor) for factor in (1, 2, 3)]


def test_each_outcome_is_saved_under_its_key_and_progress_counts_sizes(tmp_path):
    seen = []
    with claim(Workspace(tmp_path / "out", "key")) as workspace:
        perform_all(tasks_of(scale, np.arange(3.0)), workspace, jobs=1, progress=lambda *counts: seen.append(counts))
        outcome = workspace.load("times_2")
    assert outcome["factor"] == 2
    assert outcome["values"].tolist() == [0, 2, 4]
    assert seen == [(0, 6), (1, 6), (3, 6), (6, 6)]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize(("key", "expected"), [("same", [3]), ("other", [1, 2, 3])])
def test_a_stopped_run_repeats_only_what_was_not_saved_under_its_key(tmp_path, key, expected):
    def stop_at_the_third(shared, factor):
        if factor == 3:
            raise KeyboardInterrupt
        return factor

    with pytest.raises(KeyboardInterrupt), claim(Workspace(tmp_path / "out", "same")) as workspace:
        perform_all(tasks_of(stop_at_the_third, None), workspace, jobs=1)
    assert not (tmp_path / "out").exists()

    performed = []
    with claim(Workspace(tmp_path / "out", key)) as workspace:
        perform_all(tasks_of(list.append, performed), workspace, jobs=1)
    assert performed == expected


def test_a_task_has_one_blas_thread(tmp_path):
    def threads(*_):
        return sorted({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})

    with threadpool_limits(2), claim(Workspace(tmp_path / "out", "key")) as workspace:
        before = threads()
        assert 2 in before  # another library may have brought a BLAS that has no threads
        perform_all(tasks_of(threads, None), workspace, jobs=1)
        assert workspace.load("times_1") == [1]
        assert threads() == before


def test_a_cluster_is_sent_the_shared_object_once_and_as_it_is(tmp_path):
    distributed = pytest.importorskip("distributed")

    def describe(shared, factor):
        return {"identity": id(shared), "value": shared["values"][0] * factor}

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, processes=False, **loopback) as cluster,
        claim(Workspace(tmp_path / "out", "key")) as workspace,
    ):
        perform_all(tasks_of(describe, {"values": [5]}), workspace, scheduler=cluster.scheduler_address)
        outcomes = [workspace.load(f"times_{factor}") for factor in (1, 2, 3)]
    assert [outcome["value"] for outcome in outcomes] == [5, 10, 15]
    assert len({outcome["identity"] for outcome in outcomes}) == 1
