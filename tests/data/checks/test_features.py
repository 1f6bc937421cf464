"""Which columns are measurements follows from what they hold, or from --features."""

import numpy as np
import pandas as pd
import pytest

from pdx.data import DataSpec, load, load_new
from pdx.data.problems import DoubtfulFeatures, Leak
from pdx.errors import InputError

PEOPLE = 80
RNG = np.random.default_rng(0)
Y = np.arange(PEOPLE) % 2
TRAIT = 1.6 * Y + RNG.normal(size=PEOPLE)
PLACE = TRAIT.argsort().argsort()
VOICE = ["f0", "f1", "f2", "f3"]
NUISANCES = {
    "year": (1950 + 8 * TRAIT).round(),
    "school": (12 + 3 * TRAIT).round(),
    "word": np.where(TRAIT > 0.8, "north", "south"),
    "code": np.array([3, 1, 4, 2])[PLACE // 20],
    "filled with the mean": np.where(np.arange(PEOPLE) < 4, 14.37, (12 + 3 * TRAIT).round()),
}


def study(rows_each=1, signal=0.0, **of_people):
    rng = np.random.default_rng(1)
    who = np.repeat(np.arange(PEOPLE), rows_each)
    voices = rng.normal(size=(PEOPLE, 4)) + signal * Y[:, None]
    frame = pd.DataFrame(voices[who] + 0.5 * rng.normal(size=(len(who), 4)), columns=VOICE)
    return frame.assign(id=who, y=Y[who], **{name: values[who] for name, values in of_people.items()})


def read(frame, **options):
    return load(DataSpec(path="frame", **{"label": "y", "subject": "id"} | options), frame)


def names(data):
    return [feature.name for feature in data.features]


@pytest.mark.parametrize("rows_each", [3, np.resize([3, 2, 1, 1], PEOPLE), np.where(np.arange(PEOPLE) < 24, 2, 1)])
def test_what_never_varies_within_a_person_is_a_covariate(rows_each):
    data = read(study(rows_each, signal=1, weight=70 + 9 * TRAIT, **NUISANCES))
    assert names(data) == VOICE
    assert set(data.covariates.names) == {"weight", *NUISANCES}


def test_a_slip_or_a_gap_does_not_make_it_a_measurement():
    frame = study(3, x=NUISANCES["year"])
    frame.loc[[0, 7], "x"] = [1999, np.nan]
    assert read(frame).covariates.names == ("x",)


@pytest.mark.parametrize("values", [5000 + 37 * PLACE, np.array([f"town {place // 2}" for place in PLACE])])
def test_an_id_or_a_column_of_many_categories_is_left_out(values):
    data = read(study(3, x=values))
    assert (names(data), data.covariates.names, list(data.left_out)) == (VOICE, (), ["x"])


def test_a_rare_event_is_still_a_measurement():
    frame = study(3).assign(breaks=0)
    frame.loc[[4, 50, 99], "breaks"] = 1
    assert "breaks" in names(read(frame))


def test_a_persons_measurements_may_stand_on_each_of_their_rows():
    frame = study().loc[np.repeat(np.arange(PEOPLE), 3)].assign(task=np.resize(["a", "i", "u"], 3 * PEOPLE))
    assert names(read(frame)) == [*VOICE, "task"]
    assert read(frame, features="f1").covariates.names == ()
    frame = frame.assign(seconds=np.linspace(3, 9, len(frame)))
    with pytest.raises(DoubtfulFeatures, match=r"'f0'.*never vary within a person"):
        read(frame)
    assert names(read(frame, features="f?")) == VOICE


@pytest.mark.parametrize("kind", NUISANCES)
@pytest.mark.parametrize("label", [Y, 20 + 9 * Y + RNG.normal(size=PEOPLE)], ids=["classes", "continuous"])
def test_with_one_row_each_a_column_unlike_the_measurements_is_asked_about(kind, label):
    frame = study(x=NUISANCES[kind]).assign(y=label)
    with pytest.raises(DoubtfulFeatures, match=r"--covariate x.*--keep x.*--features"):
        read(frame)
    assert "x" in names(read(frame.assign(x=frame["x"].sample(frac=1, random_state=0).to_numpy())))


@pytest.mark.parametrize(("name", "kind"), [("x", "year"), ("x", "word"), ("education", "school")])
def test_what_is_never_measured_is_asked_about_beside_a_better_voice(name, kind):
    with pytest.raises(DoubtfulFeatures):
        read(study(signal=2, **{name: NUISANCES[kind]}))


def test_weak_nuisances_are_asked_about_together():
    rng = np.random.default_rng(2)
    weak = {f"x{number}": (20 + 2 * Y + 4 * rng.normal(size=PEOPLE)).round() for number in range(10)}
    with pytest.raises(DoubtfulFeatures) as stop:
        read(study(**weak))
    assert len(stop.value.remedies[0].covariate) >= 6


def test_a_year_among_ratings_is_asked_about():
    with pytest.raises(DoubtfulFeatures, match="column 'x' are unlike"):
        read(study(x=NUISANCES["year"]).round())


def test_a_weight_is_asked_about_even_where_it_looks_like_a_measurement():
    with pytest.raises(DoubtfulFeatures, match="Weight"):
        read(study(signal=2, **{"Weight (kg)": 70 + 9 * TRAIT}))


def test_counts_are_measurements():
    counts = (200 + 40 * TRAIT).round()
    assert "x" in names(read(study(signal=2, x=counts)))
    assert "x" in names(read(study(x=counts, period=1 / (counts + 50 * RNG.random(PEOPLE) - 60 * Y))))
    frame = study(3, signal=1.5, x=counts)
    assert "x" in names(read(frame.assign(x=frame["x"] + RNG.integers(-30, 30, len(frame)))))


@pytest.mark.parametrize("form", ["0 days 00:00:0{}.500000", "0:00:0{}", "{}:30 PM"])
def test_times_are_no_features(form):
    assert names(read(study(x=np.array([form.format(1 + place // 10) for place in PLACE])))) == VOICE


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ("F*", [*VOICE, "f[4]"]),
        (["f?", "YEAR"], [*VOICE, "year"]),
        ([1, "2", "age"], ["age", "f0", "f1"]),
        ("f[4]*", ["f[4]"]),
    ],
)
def test_features_are_named_outright(features, expected):
    frame = study(3, year=NUISANCES["year"], age=60 + PLACE % 9, updrs=30 * Y + TRAIT)
    frame = frame.assign(file=[f"{row}.wav" for row in frame.index], remark=["oops", *frame["f0"][1:].astype(str)])
    frame["f[4]"] = frame["f0"] ** 2
    data = read(frame, features=features)
    assert names(data) == expected
    assert set(data.covariates.names) == {"age", "year"} - set(expected)
    assert data.left_out["updrs"] == "not among --features"


def test_a_leak_among_the_named_features_still_stops():
    frame = study(3, f_updrs=30 * Y + TRAIT)
    with pytest.raises(Leak, match="f_updrs") as stop:
        read(frame, features="f*")
    assert [len(load(remedy, frame).features) for remedy in stop.value.remedies] == [4, 5]


@pytest.mark.parametrize(
    ("features", "message"),
    [("g*", "no column matches 'g\\*'"), ("f9", "unknown column"), ("y", "cannot be a feature")],
)
def test_bad_features(features, message):
    with pytest.raises(InputError, match=message):
        read(study(), features=["f0", features])


@pytest.mark.parametrize("options", [{}, {"features": [1, 2]}])
def test_without_a_header_new_rows_have_the_columns_that_were_set_apart(table, options):
    text = study(3, year=NUISANCES["year"], serial=5000 + PLACE).to_csv(index=False, header=False)
    spec = table(text, label=6, subject=5, **options)
    data = load(spec)
    assert np.array_equal(load_new(spec, data.schema).X[data.row_numbers], data.X)
