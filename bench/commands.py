"""Whole commands, as a user waits for them."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.harness import Ratio, against_fastest, race

SCRIPTS = Path(sys.executable).parent


def command(program, *arguments):
    return lambda: subprocess.run([SCRIPTS / program, *map(str, arguments)], check=True, capture_output=True)


def start_up():
    times, _ = race(10, pdx=command("pdx", "--help"), benchopt=command("benchopt", "--help"))
    yield against_fastest("--help", times, 4)


def two_cores():
    for case, arguments, rounds, target in (
        ("A long run on 2 cores", ("by_person", "--repeats", 30), 1, 1.7),
        ("A short run on 2 cores", ("gaussian", "--repeats", 3), 5, 0.95),
    ):
        with TemporaryDirectory() as folder:
            runs = {
                str(jobs): command("pdx", "run", *arguments, "--jobs", jobs, "--out", f"{folder}/{jobs}")
                for jobs in (1, 2)
            }
            times, _ = race(rounds, **runs)
            assert Path(folder, "1/predictions.csv").read_bytes() == Path(folder, "2/predictions.csv").read_bytes()
        yield Ratio(case, times["2"], "--jobs 1", times["1"], target)
