"""Public tables as their users have them. They are not part of the project, so these tests may skip."""

from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from pdx.data import DataSpec, load, load_cohort
from pdx.errors import InputError

FOLDER = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the public tables are not beside the project")
UCI = {"label": "status", "subject": "name", "subject_pattern": r"S\d+"}
SAKAR = "sakar2013/train_data.txt"
WISCONSIN = "other/breast-cancer-wisconsin.data"


def spec(file, **options):
    return DataSpec(path=str(FOLDER / file), **{"subject": "none", **options})


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("oxford/parkinsons.data", UCI),
        ("resaved/excel.xlsx", UCI),
        ("resaved/excel-notation.csv", UCI),
        ("resaved/index-column.csv", UCI),
        ("resaved/numbered-names.csv", {"label": "status"}),
        ("resaved/no-header.csv", {"label": 1}),
        ("resaved/weka.arff", {"label": "class", "positive": 2}),
    ],
)
def test_copies_equal_the_shipped_table(as_in_file, file, options):
    shipped, copy = load(DataSpec(path="oxford")), load(spec(file, **options))
    assert as_in_file(copy)[0].tobytes() == as_in_file(shipped)[0].tobytes()
    assert as_in_file(copy)[1] == as_in_file(shipped)[1]
    if "subject" in options:
        assert_array_equal(copy.people, shipped.people)
        assert (copy.features, copy.sha256) == (shipped.features, shipped.sha256)


@pytest.mark.parametrize(
    ("file", "options", "shape", "people", "classes"),
    [
        ("sakar2018/pd_speech_features.csv", {"label": "class", "subject": "id"}, (756, 752), 252, 2),
        (SAKAR, {"label": 29, "subject": 1, "drop": [28]}, (1040, 26), 40, 2),
        (SAKAR, {"label": 29, "subject": "none", "drop": [1, 28]}, (1040, 26), 1040, 2),
        (WISCONSIN, {"label": 11, "subject": 1, "positive": 4}, (699, 9), 645, 2),
        ("other/processed.cleveland.data", {"label": 14, "negative": 0}, (303, 13), 303, 2),
        ("other/dermatology.data", {"label": 35}, (366, 34), 366, 6),
        ("other/diabetes_data_upload.csv", {"label": "class"}, (520, 14), 520, 2),
    ],
)
def test_tables_load(file, options, shape, people, classes):
    data = load(spec(file, **options))
    assert (data.X.shape, len(data.subjects), len(data.target.names)) == (shape, people, classes)


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("oxford/parkinsons.data", {"label": "status", "subject": None}, '--subject name --subject-pattern "S'),
        ("oxford/parkinsons.data", {"label": "status", "subject": "name"}, '--subject-pattern "S'),
        ("resaved/broken-thousands-dots.csv", UCI, r"line 2, column 'MDVP:Fo\(Hz\)': '11.999.200'"),
        (SAKAR, {"label": 29, "subject": None}, "--subject 1 --drop 28$"),
        (SAKAR, {"label": 29, "subject": 1}, "column 28 gives the label away"),
        (WISCONSIN, {"label": 11, "positive": 4, "subject": None}, "--subject COL"),
        ("other/handpd_spiral.csv", {"label": "CLASS_TYPE", "positive": 2, "subject": "ID_PATIENT"}, "restart"),
    ],
)
def test_traps_stop_the_run(file, options, message):
    with pytest.raises(InputError, match=message):
        load(spec(file, **options))


@pytest.mark.parametrize(
    ("file", "options", "features", "people"),
    [
        ("sakar2018/pd_speech_features.csv", {"label": "class", "subject": "id"}, 752, 252),
        (SAKAR, {"label": 29, "subject": 1, "drop": [28]}, 26, 40),
        ("voice/vocal_fold_paralysis.csv", {"label": "target", "subject": "sid"}, 89, 154),
        ("voice/telemonitoring.data", {"label": "total_UPDRS", "subject": 1, "drop": "motor_UPDRS"}, 16, 42),
        ("other/handpd_spiral.csv", {"label": 4, "positive": 2, "subject": [4, "ID_PATIENT"]}, 9, 54),
        ("voice/hlavnicka.csv", {"label": 1, "label_pattern": "[A-Z]+", "drop": list(range(4, 42))}, 24, 130),
    ],
)
def test_counts_stay_features_and_strangers_stay_apart(file, options, features, people):
    data = load(spec(file, **options))
    assert (len(data.features), len(set(data.groups))) == (features, people)


def test_every_repeat_in_the_diabetes_table_is_a_copy():
    assert len(set(load(spec("other/diabetes_data_upload.csv", label="class")).groups)) == 520 - 269


def test_the_sakar_cohort():
    both = spec(
        SAKAR, label=29, subject=1, drop=[28], test=str(FOLDER / "sakar2013/test_data.txt"), test_new_people=True
    )
    cohort = load_cohort(both, load(both))
    assert (cohort.X.shape, len(cohort.subjects), set(cohort.target.values)) == ((168, 26), 28, {1})
