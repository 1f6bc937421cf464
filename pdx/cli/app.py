"""The program: how it starts, its commands with their examples, and what happens when one fails."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from glob import glob
from io import TextIOWrapper
from typing import Annotated, Any, NoReturn

import typer
from typer.main import get_group

from pdx import __version__
from pdx.cli import catalogue, check, evaluate, experiments, extract, tables
from pdx.cli.options import Command
from pdx.cli.topics import CommandByTopic, CommandsByTopic
from pdx.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130
_OWN_DATA = "Commands for your own recordings and tables"
_EXPERIMENTS = "Commands for papers and experiments"
_WORKERS_IMPORT = {
    "evaluate": ["pdx.api", "sklearn.svm", "sklearn.tree", "pdx.render.canvas"],
    "run": ["pdx.api", "pdx.render.canvas"],
}
"""The commands that last long enough to need every core, if only for their figures."""
_owns_process = False
"""False where another program calls `app`, whose process is not ours to tune."""

app = typer.Typer(
    cls=CommandsByTopic,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def main() -> None:
    global _owns_process
    _owns_process = True
    atexit.register(gc.freeze)  # or Python searches the libraries for garbage as it ends, which delays the prompt
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no λ
    words = sys.argv[1:]
    if sys.platform == "win32":
        words = expand_paths(words)
    app(words, prog_name="pdx")


def expand_paths(words: list[str]) -> list[str]:
    """Expand `~` and wildcards, which shells on Windows leave to the program.

    Typer would do it to options' values too, and so turn a pattern such as `[A-Z]*` into a list of files.
    """
    flags = _flags()
    expanded = []
    previous = ""
    for word in words:
        if word.startswith(("~/", "~\\")):
            word = os.path.expanduser(word)  # noqa: PTH111 (the rest stays as it was typed)
        follows_option = previous.startswith("--") and "=" not in previous
        is_value = follows_option and previous not in flags
        if is_value or os.path.lexists(word):
            expanded.append(word)
        else:
            matches = glob(word, recursive=True)  # noqa: PTH207 (Path's takes no absolute pattern)
            expanded += sorted(matches) or [word]
        previous = word
    return expanded


def _flags() -> set[str]:
    """The options that take no value, so that the word after one may be a path."""
    flags: set[str] = set()
    for command in get_group(app).commands.values():
        for parameter in command.params:
            if getattr(parameter, "is_flag", False):
                flags.update(parameter.opts, parameter.secondary_opts)
    return flags


def _epilog(examples: list[str]) -> str:
    heading = "Examples:" if len(examples) > 1 else "Example:"
    indented = [f"  {example}" for example in examples]
    return "\n".join(["\b", heading, *indented])  # \b keeps the lines from being rewrapped


def _stop(message: str, status: int = BAD_INPUT, style: str = "red") -> NoReturn:
    from pdx.cli.console import say

    say(message, style)
    raise typer.Exit(status)


def _file_problem(error: OSError) -> str:
    place = f"{error.filename}: " if error.filename else ""
    remedy = "Check the path, its permissions and the free space"
    if isinstance(error, PermissionError):  # Windows says the same of a file that is in use
        remedy = f"If a spreadsheet or another program has it open, close the file. {remedy}"
    return f"{place}{error.strerror or error}. {remedy}"


@contextmanager
def _head_start(name: str, arguments: dict[str, Any]) -> Iterator[None]:
    """Importing takes seconds, so the workers do it at the same time as this process."""
    if not _owns_process or name not in _WORKERS_IMPORT or arguments["scheduler"]:
        yield
        return
    from pdx.engine import local, workers

    jobs = arguments["jobs"] or local.cores()
    with workers.head_start(jobs - 1, _WORKERS_IMPORT[name]):
        workers.import_for_good(["pdx.api"])
        yield


def _add(topic: str, name: str, command: Command, examples: list[str], *, resumes: bool = False) -> None:
    """Register a command. Whatever a user can cause or mend gets one message and no traceback."""

    @wraps(command)
    def guarded(**arguments: object) -> None:
        try:
            with _head_start(name, arguments):
                command(**arguments)
        except InputError as error:
            _stop(f"Error: {error}")
        except BrokenPipeError:
            raise  # Typer ends quietly when the reader, such as `head`, has gone
        except OSError as error:
            _stop(f"Error: {_file_problem(error)}")
        except MemoryError:
            _stop("Error: the machine ran out of memory. Use --jobs 1, or fewer nodes or centres")
        except KeyboardInterrupt as interrupt:
            advice = " The same command carries on from the finished work." if resumes else ""
            place = "".join(f" {note}" for note in getattr(interrupt, "__notes__", ()))
            _stop(f"Interrupted.{place}{advice}", INTERRUPTED, style="")

    app.command(name, cls=CommandByTopic, rich_help_panel=topic, epilog=_epilog(examples))(guarded)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pdx {__version__}")
        raise typer.Exit


@app.callback(epilog=_epilog(["pdx run table4", "pdx compare", "pdx evaluate voices.csv --label status --subject id"]))
def pdx(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Reproduce two Parkinson's voice papers, and score models on people they have never heard.

    For research, not diagnosis.
    """


_add(
    _OWN_DATA,
    "evaluate",
    evaluate.evaluate,
    [
        "pdx evaluate voices.csv --label status --subject id",
        'pdx evaluate a.csv --label status --subject name --subject-pattern "S\\d+"',
        'pdx evaluate wavs --join people.csv --label Label --subject "Sample ID"',
        "pdx evaluate oxford --model auto --model svm --permutations 100",
        "pdx evaluate cohort.csv --model voices.pdx",
    ],
    resumes=True,
)
_add(
    _OWN_DATA,
    "describe",
    tables.describe,
    [
        "pdx describe",
        "pdx describe voices.xlsx --label status --subject id",
        "pdx describe recordings/anna.wav",
        "pdx describe voices.pdx",
    ],
)
_add(_OWN_DATA, "extract", extract.extract, ["pdx extract recordings --out voices.csv"], resumes=True)
_add(_OWN_DATA, "fit", tables.fit, ["pdx fit voices.csv --label status --subject id --out voices.pdx"])
_add(
    _OWN_DATA,
    "predict",
    tables.predict,
    ["pdx predict voices.pdx new.csv --out predictions.csv", "pdx predict voices.pdx new.wav"],
)
_add(
    _EXPERIMENTS,
    "run",
    experiments.run,
    ["pdx run table4", "pdx run my.yaml --repeats 5 --set nodes=50 --out results/small"],
    resumes=True,
)
_add(
    _EXPERIMENTS, "compare", experiments.compare, ["pdx compare", 'pdx compare results/table2 --against "SVM default"']
)
_add(_EXPERIMENTS, "report", experiments.report, ["pdx report"])
_add(
    _EXPERIMENTS,
    "check",
    check.check,
    [
        "pdx check --cases 42 --accuracy 92.86 --precision 62.5 --recall 100",
        "pdx check --cases 60-70 --sensitivity 95.45 --specificity 98.17",
        "pdx check table.csv --cases 42",
        "pdx check --cases 195 --positives 147 --folds 10 --accuracy 91.29",
    ],
)
_add(_EXPERIMENTS, "list", catalogue.list_names, ["pdx list"])
