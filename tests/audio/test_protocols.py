"""Sets of measures for each speech task, and a user's own function."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import pdx
from pdx.audio import cache
from pdx.audio.measurement import Measurement
from pdx.audio.measures import own
from pdx.audio.settings import settings_from

MINE = """
import numpy as np

def shape(samples, rate):
    spectrum = np.abs(np.fft.rfft(samples)) ** 2
    centre = np.fft.rfftfreq(len(samples), 1 / rate) @ spectrum / spectrum.sum()
    return {"centre": centre, "crest": samples.max() / samples.std()}

def noise(samples, rate):
    return np.random.default_rng(int(1e9 * samples.std())).normal(size=300)

def frames(samples, rate):
    return np.ones((5, 3))
"""
PEOPLE = {"label": "folder", "positive": "PD", "subject": "file", "subject_pattern": r"P\d+"}
QUICK = {"models": "auto", "repeats": 1, "folds": 3, "jobs": 1, "overrides": {"report.show": ["opening", "effects"]}}


@pytest.fixture(scope="module")
def voices(tmp_path_factory, write_vowel):
    folder = tmp_path_factory.mktemp("voices")
    for person in range(18):
        for take, task in enumerate(["a", "Sung"]):
            path = folder / ("HC", "PD")[person % 2] / f"P{person}_{task}.wav"
            write_vowel(
                path, f0=110 + 3 * person, seconds=0.6, jitter=0.003 + 0.01 * (person % 2), seed=2 * person + take
            )
    return folder


@pytest.fixture(autouse=True)
def _own_code(_in_a_scratch_folder):
    Path("mine.py").write_text(MINE)


def test_each_task_gets_its_own_measures_and_a_new_person_is_measured_alike(voices, write_vowel):
    options = PEOPLE | {"measures": ["a=vowel", "sung=mine.py:shape"]}
    results = pdx.evaluate(voices, "out", **options, **QUICK)
    assert results.table("speech_tasks")["speech_task"].tolist() == ["a", "Sung", "fused"]
    assert set(results.table("effects").query("speech_task == 'Sung'")["feature"]) == {"shape_centre", "shape_crest"}
    table = pdx.extract(voices, "table.csv", measures=options["measures"], jobs=1)
    assert (table["f0_mean"].isna() == table["shape_crest"].notna()).all()
    assert pdx.evaluate("table.csv", "again", **PEOPLE, **QUICK).summary["auc"].equals(results.summary["auc"])

    pdx.fit(voices, "model.pdx", **options, jobs=1)
    for task in ("a", "sung"):
        write_vowel(Path("new", f"P99_{task}.wav"), seconds=0.6, jitter=0.013, seed=len(task) + 100)
    with pytest.raises(pdx.InputError, match="a function of your own"):
        pdx.predict("model.pdx", "new", jobs=1)
    assert pdx.predict("model.pdx", "new", measures="mine.py:shape", jobs=1)["person_predicted"].tolist() == [
        "PD",
        "PD",
    ]
    assert b"mine.py" not in Path("model.pdx").read_bytes() + Path("table.csv").read_bytes()
    Path("mine.py").write_text(MINE.replace("max()", "min()"))
    with pytest.raises(pdx.InputError, match="has changed since training"):
        pdx.predict("model.pdx", "new", measures="mine.py:shape", jobs=1)


def test_the_task_may_come_from_a_joined_table(voices):
    files = sorted(path.name for path in voices.glob("*/*.wav"))
    pd.DataFrame({"name": files, "said": ["song" if "Sung" in name else "ah" for name in files]}).to_csv(
        "sheet.csv", index=False
    )
    results = pdx.evaluate(
        voices, "out", join="sheet.csv", speech_task="said", measures="song=mine.py:shape", **PEOPLE, **QUICK
    )
    assert results.manifest.data[0].extraction.speech_tasks == {"ah": ["vowel"], "song": ["shape"]}


def test_many_columns_of_noise_do_not_drown_a_few_measures(voices):
    results = pdx.evaluate(voices, "out", measures=["vowel", "mine.py:noise"], **PEOPLE, **QUICK)
    sets = results.table("measure_sets").set_index("measures")["auc"]
    assert sets["own_noise"] < 0.85 < 0.95 < min(sets["vowel"], sets["fused"])
    assert sets["vowel"] == pytest.approx(
        pdx.evaluate(voices, "alone", **PEOPLE, **QUICK).models[0].score("auc"), abs=0.03
    )


@pytest.mark.parametrize(
    ("measures", "words"),
    [("a=vowel", "these paths name none of them"), ("mine.py:shap", "did you mean"), ("vowels", "did you mean")],
)
def test_measures_that_do_not_fit_are_refused(voices, measures, words):
    with pytest.raises(pdx.InputError, match=words):
        pdx.extract(voices, measures=measures, jobs=1)


def test_a_function_that_returns_frames_is_told_to_pool_them(voices):
    assert "Pool any frames" in pdx.extract(voices / "HC/P0_a.wav", measures="mine.py:frames", jobs=1)["problem"][0]


def test_a_function_imports_its_neighbours_and_their_edits_are_seen(voices):
    Path("lab/units").mkdir(parents=True)
    Path("lab/main.py").write_text("from scaling import scaled\ndef size(samples, rate):\n    return scaled(1)")
    Path("lab/scaling.py").write_text("from units import gain\ndef scaled(x):\n    return gain.GAIN * x")

    def measured():
        table = pdx.extract(voices / "HC/P0_a.wav", measures="lab/main.py:size", jobs=1)
        return table["size_0"].item(), table.attrs["reused"]

    Path("lab/units/gain.py").write_text("GAIN = 2")
    assert [measured(), measured()] == [(2, 0), (2, 1)]
    Path("lab/units/gain.py").write_text("GAIN = 30")
    assert measured() == (30, 0)


def test_a_stored_fingerprint_may_be_of_the_functions_file_alone():
    source = b"import beside\ndef size(samples, rate):\n    return {}"
    Path("main.py").write_bytes(source)
    Path("beside.py").write_text("GAIN = 2")
    with_imports = own.code_of("main.py:size").fingerprint
    assert own.is_unchanged("main.py:size", with_imports)
    Path("beside.py").write_text("GAIN = 3")
    assert not own.is_unchanged("main.py:size", with_imports)
    assert own.is_unchanged("main.py:size", sha256(source).hexdigest()[:16])


def test_the_cache_knows_the_release_of_a_library_that_a_function_imports():
    Path("mine.py").write_text(MINE + "import yaml")
    assert cache.numerics_of(settings_from(None, ["mine.py:shape"]))["PyYAML"] == yaml.__version__


def test_the_cache_keeps_to_its_size(monkeypatch, tmp_path):
    monkeypatch.setenv("PDX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "MOST_BYTES", 256 * 3 * 4096)
    for number in range(10):
        cache.save(f"ab{number}", Measurement({"f0_mean": np.float64(number)}))
    assert len(list((tmp_path / "cache").rglob("*.json"))) == 3


def test_the_conditions_find_a_set_up_that_follows_the_label_in_opposite_ways_in_two_tasks(write_vowel):
    for person in range(18):
        for take, task in enumerate(["a", "i"]):
            peak = 0.5 if (person + take) % 2 else 0.1
            write_vowel(
                Path("rooms", ("HC", "PD")[person % 2], f"P{person}_{task}.wav"),
                seconds=0.6,
                peak=peak,
                seed=2 * person + take,
            )
    results = pdx.evaluate("rooms", "out", measures=["a=vowel", "i=vowel"], **PEOPLE, **QUICK)
    assert results.summary.query("model == 'conditions' and level == 'person'")["auc"].item() == 1
