"""`python -m bench.wide [PART...]` times every command and estimator on small, usual and ten-times inputs.

Each figure is from one run. The part `large` takes minutes, so it runs only when it is named.
"""

import os
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import soundfile
from PIL import Image
from sklearn.base import is_classifier

from bench import timing
from bench.cost import cost_of
from bench.harness import synthetic
from bench.nonlinear import vowel
from bench.release import ROOT, write_table
from pdx import estimators

SIZES = ("Small", "Usual", "Ten times")
FEATURES = 22
RATE = 44_100


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(note, first, columns):
    print(f"\n{note}\n")
    print_row(first, *columns)
    print("|---|" + "--:|" * len(columns))


def cost_in(folder, words):
    """The cache is in the scratch folder too, so no earlier run helps."""
    environment = os.environ | {"PDX_CACHE": str(folder / "cache")}
    return cost_of(*words.split(), folder=folder, environment=environment)


def cell(folder, words):
    cost = cost_in(folder, words)
    return f"{cost.seconds:.1f} s, {cost.peak:,.0f} MiB"


def print_commands(note, folders, commands):
    """Each folder holds the inputs of one size, under the same names."""
    print_head(note, "Command", SIZES)
    for name, words in commands.items():
        print_row(name, *(cell(folder, words) for folder in folders))


def folders_in(scratch):
    folders = [scratch / size for size in SIZES]
    for folder in folders:
        folder.mkdir()
    return folders


def write_tables(folder, people):
    path, *_ = write_table(folder / "classes.csv", people, 3, FEATURES, covariates=True)
    table = pd.read_csv(path)
    voices = table.groupby("id")[["voice0", "voice1"]].transform("mean")
    noise = np.random.default_rng(1).normal(size=people)[table["id"]]
    severity = 30 + 4 * (voices.sum(axis=1) + noise)
    table.assign(status=severity.round(1)).to_csv(folder / "severity.csv", index=False)
    table.assign(site=table["id"] % 3).to_csv(folder / "sites.csv", index=False)
    table.assign(task=["vowel", "ddk", "reading"] * people).to_csv(folder / "tasks.csv", index=False)
    table.assign(voice0=table["voice0"] + noise).to_csv(folder / "cohort.csv", index=False)


def tables(scratch):
    folders = folders_in(scratch)
    for folder, people in zip(folders, (24, 60, 600), strict=True):
        write_tables(folder, people)
    columns = "--label status --subject id"
    classes = f"classes.csv {columns}"
    auto = f"evaluate {classes} --model auto --repeats 1"
    commands = {
        "`describe`": f"describe {classes}",
        "`evaluate`, classes": f"evaluate {classes} --repeats 1 --out results/classes",
        "`evaluate`, regression": f"evaluate severity.csv {columns} --repeats 1 --out results/severity",
        "`evaluate --model auto --explain`": f"{auto} --explain --out results/explain",
        "`evaluate --model auto --learning-curve`": f"{auto} --learning-curve --out results/curve",
        "`evaluate --hold-out`": f"evaluate sites.csv {columns} --hold-out site --out results/sites",
        "`evaluate --speech-task`": f"evaluate tasks.csv {columns} --speech-task task --repeats 1 --out results/tasks",
        "`fit`": f"fit {classes} --out model.pdx",
        "`predict`": "predict model.pdx classes.csv --out predictions.csv",
        "`evaluate --model FILE.pdx`": "evaluate cohort.csv --model model.pdx --out results/cohort",
        "`compare`": "compare results/classes",
        "`compare`, on shared people": "compare results/classes results/sites --same-people",
        "`report`, seven folders": "report",
    }
    note = "Tables of 24, 60 and 600 people, with three rows each, 22 features, age and sex. `evaluate` has one repeat."
    print_commands(note, folders, commands)


def write_recordings(folder, people):
    (folder / "wavs").mkdir()
    (folder / "syllables").mkdir()
    rng = np.random.default_rng(0)
    names = [f"person{person:03}.wav" for person in range(people)]
    status = np.arange(people) % 2
    for person, name in enumerate(names):
        noise = rng.uniform(0.01, 0.03) + 0.01 * status[person]
        signal = vowel(RATE, f0=rng.uniform(100, 220), noise=noise, seed=person)
        soundfile.write(folder / "wavs" / name, 0.9 * signal, RATE)
        syllables, *_ = timing.pataka(rng.uniform(4, 7), rng)
        soundfile.write(folder / "syllables" / name, 0.9 * syllables / np.abs(syllables).max(), timing.RATE)
    pd.DataFrame({"file": names, "status": status}).to_csv(folder / "people.csv", index=False)


def recordings(scratch):
    folders = folders_in(scratch)
    for folder, people in zip(folders, (12, 20, 200), strict=True):
        write_recordings(folder, people)
    commands = {
        "`extract`": "extract wavs --out measures.csv",
        "`extract --measures ddk`": "extract syllables --measures ddk --out ddk.csv",
        "`extract --measures speech`": "extract syllables --measures speech --out speech.csv",
        "`extract --measures embedding`": "extract wavs --measures embedding --out embeddings.csv",
        "`evaluate`, after `extract`": "evaluate wavs --join people.csv --label status --subject none --repeats 1",
    }
    note = "12, 20 and 200 vowels of 3 s at 44.1 kHz, or syllables of 6 s. `evaluate` has one repeat."
    print_commands(note, folders, commands)


def recovery(scratch):
    note = (
        "One instance of each problem. The matrices are 128 × 256, 512 × 1,024 and 1,600 × 3,200, with 1,000 products "
        "at most. The images have sides of 64, 256 and 800, with 20 products. "
        "The inequalities have 20, 100 and 316 unknowns."
    )
    print_head(note, "Command", SIZES)
    signals = [
        f"--set problem.size={size} --set problem.measurements={size // 2} --set products=1000"
        for size in (256, 1024, 3200)
    ]
    # `side` only shrinks an image, so the shipped one is too small.
    Image.open(ROOT / "data" / "astronaut.png").resize((800, 800)).save(scratch / "large.png")
    image = f"--set problem.image={scratch / 'large.png'}"
    images = [f"{image} --set problem.side={side} --set products=20" for side in (64, 256, 800)]
    inequalities = [f"--set problem.size={size}" for size in (20, 100, 316)]
    studies = {"sparse_recovery": signals, "deblurring": images, "variational_inequality": inequalities}
    for config, settings in studies.items():
        print_row(f"`run {config}`", *(cell(scratch, f"run {config} --repeats 1 {words}") for words in settings))


def papers(scratch):
    print_head("The papers, and the commands that need no input.", "Command", SIZES)
    print_row(
        "`run table4`, 1, 10 and 100 repeats", *(cell(scratch, f"run table4 --repeats {n}") for n in (1, 10, 100))
    )
    check = "check --accuracy 92.86 --precision 62.5 --recall 100 --cases"
    print_row("`check`, up to 42, 200 and 2,000 cases", *(cell(scratch, f"{check} 40-{n}") for n in (42, 200, 2000)))
    for words in ("list", "--help"):
        print_row(f"`{words}`", "", cell(scratch, words), "")


def fit_seconds(estimator, rows, features):
    X, classes = synthetic(rows, features)
    y = classes if is_classifier(estimator) else X[:, 0] + X[:, 1] * X[:, 2]
    began = perf_counter()
    estimator.fit(X, y, groups=np.arange(rows) // 3)
    return perf_counter() - began


def fits(scratch):
    shapes = [(200, 22), (750, 22), (7500, 22), (200, 7500)]
    columns = [f"{rows:,} × {features:,}" for rows, features in shapes]
    print_head("Seconds for one `fit` with the defaults, with three rows to a group.", "Estimator", columns)
    for name in estimators.__all__:
        if name.endswith(("Classifier", "Regressor")):
            make = getattr(estimators, name)
            print_row(f"`{name}`", *(f"{fit_seconds(make(), *shape):.2g}" for shape in shapes))


def large(scratch):
    print_head("People of one row each, with 22 features and one job.", "Command", ["Processor seconds", "MiB"])
    for command, people in [("fit", 7_000), ("fit", 70_000), ("evaluate", 70_000)]:
        write_table(scratch / "table.csv", people, 1, FEATURES)
        cost = cost_in(scratch, f"{command} table.csv --label status --subject id --jobs 1 --out {command}{people}")
        print_row(f"`{command}`, {people:,} people", f"{cost.processor_seconds:.0f}", f"{cost.peak:,.0f}")


QUICK = [papers, tables, recordings, recovery, fits]


def main(asked):
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in [*QUICK, large]}
    if set(asked) - set(parts):
        sys.exit(f"The parts are: {', '.join(parts)}")
    for part in [parts[name] for name in asked] or QUICK:
        with TemporaryDirectory() as scratch:
            part(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
