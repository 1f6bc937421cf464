"""Time is no feature where a continuous label drifts with it."""

import numpy as np
import pandas as pd
import pytest

from pdx.data import DataSpec, load
from pdx.errors import InputError

RNG = np.random.default_rng(0)
PERSON = np.repeat(np.arange(30), 8)
DAYS = np.tile(np.arange(8), 30) * 30 + RNG.random(240)
SCORE = RNG.normal(20, 8, 30)[PERSON] + DAYS / 60 + RNG.normal(size=240)
VOICE = RNG.normal(size=(30, 3))[PERSON] + RNG.normal(size=(240, 3))


def features(keep=(), **columns):
    frame = pd.DataFrame(VOICE, columns=list("abc")).assign(id=PERSON, y=SCORE, **columns)
    data = load(DataSpec(path="table", label="y", subject="id", keep=list(keep)), frame)
    return {feature.name for feature in data.features} - set("abc")


def test_the_time_since_a_first_visit_is_left_out_unless_it_is_kept():
    assert features(test_time=DAYS) == set()
    assert features(["test_time"], test_time=DAYS) == {"test_time"}


@pytest.mark.parametrize(
    "column", [{"t": DAYS}, {"study_day": DAYS + RNG.uniform(0, 400, 30)[PERSON]}], ids=["t", "day"]
)
def test_what_may_be_a_time_is_asked_about(column):
    with pytest.raises(InputError, match="may be times"):
        features(**column)


def test_measurements_stay_although_they_follow_the_label_or_are_times():
    columns = {
        "tremor": SCORE + RNG.normal(0, 5, 30)[PERSON] * 2 + RNG.normal(size=240),
        "phonation_time": RNG.normal(15, 4, 30)[PERSON] + RNG.normal(size=240),
        "pause_time": RNG.random(240) * (RNG.random(240) < 0.5),
    }
    assert features(**columns) == set(columns)
