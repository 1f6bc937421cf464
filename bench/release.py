"""Whole commands against release 0.2.0, which is taken from the repository's history, and against a script."""

import compileall
import io
import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from bench.harness import Ratio, race

RELEASE = "c2290e0"
ROOT = Path(__file__).parents[1]


@contextmanager
def beside_the_release():
    """A scratch folder, whose folder `release` holds that code."""
    archive = subprocess.run(["git", "archive", "--format=zip", RELEASE], cwd=ROOT, check=True, capture_output=True)
    with TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(Path(folder, "release"))
        for code in (ROOT, Path(folder, "release")):  # as an installation does
            compileall.compile_dir(code / "pdx", quiet=1)
        yield Path(folder)


def command(code, folder, *arguments):
    """A function that runs pdx from the folder `code`."""

    def run():
        with TemporaryDirectory(dir=folder) as scratch:
            words = [sys.executable, "-m", "pdx", *map(str, arguments), "--out", Path(scratch, "out")]
            environment = os.environ | {"PYTHONPATH": str(code)}
            subprocess.run(words, cwd=scratch, env=environment, check=True, capture_output=True)

    return run


def against_the_release(case, folder, *arguments, rounds=2):
    now = command(ROOT, folder, *arguments)
    release = command(folder / "release", folder, *arguments)
    times, _ = race(rounds, now=now, release=release)
    return Ratio(case, times["now"], "pdx 0.2.0", times["release"])


def write_table(path, people, recordings, features, *, covariates=False):
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(people), recordings)
    status = (np.arange(people) % 4 > 0)[who]
    voices = rng.normal(size=(people, features))[who] + rng.normal(size=(len(who), features))
    voices[:, : features // 5] += 0.5 * status[:, None]
    frame = pd.DataFrame(voices.round(5)).add_prefix("voice")
    if covariates:
        frame["age"] = (rng.normal(60, 9, people)[who] + 5 * status).round()
        frame["sex"] = rng.choice(["F", "M"], people)[who]
    frame.assign(id=who, status=status.astype(int)).to_csv(path, index=False)
    return [path, "--label", "status", "--subject", "id"]


def against_both(case, folder, table, repeats, *, dropped=()):
    """The default `evaluate` against the release and the script, which is told how many repeats pdx makes."""
    path, _, label, _, person = table
    script = [sys.executable, ROOT / "bench" / "sklearn_script.py", path, label, person, str(repeats), *dropped]
    times, _ = race(
        1,
        now=command(ROOT, folder, "evaluate", *table),
        release=command(folder / "release", folder, "evaluate", *table),
        script=lambda: subprocess.run(script, check=True, capture_output=True),
    )
    yield Ratio(case, times["now"], "pdx 0.2.0", times["release"])
    yield Ratio(case, times["now"], "A scikit-learn script", times["script"])


def default_evaluate():
    with beside_the_release() as folder:
        yield against_the_release("Default `evaluate`, Oxford", folder, "evaluate", "oxford")
        table = write_table(folder / "narrow.csv", 150, 6, 90)
        yield from against_both("Default `evaluate`, 900 × 90", folder, table, 10)
        table = write_table(folder / "wide.csv", 250, 3, 750, covariates=True)
        yield from against_both("Default `evaluate`, 750 × 750 with covariates", folder, table, 10, dropped=["age"])
