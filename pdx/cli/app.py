"""The commands' names, options and help. `commands` does the work, from the parsed options."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Context, Option

from pdx import __version__
from pdx.cli import options as shared

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _examples(*lines: str) -> str:
    return f"\b\nExample{'s' * (len(lines) > 1)}:\n" + "\n".join(f"  {line}" for line in lines)


def _carry_out(context: Context) -> None:
    from pdx.cli import commands

    given: dict[str, Any] = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in context.params.items()
        if value is not None and value is not False and value not in ((), [])
    }
    raise typer.Exit(commands.carry_out(str(context.info_name), given))


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pdx {__version__}")
        raise typer.Exit


@app.callback(epilog=_examples("pdx run table4", "pdx compare", "pdx evaluate voices.csv --label status --subject id"))
def pdx(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Reproduce two Parkinson's voice papers, and score models on people they have never heard.

    For research, not diagnosis.
    """


@app.command(epilog=_examples("pdx run table4", "pdx run my.yaml --repeats 5 --set nodes=50 --out results/small"))
def run(
    context: Context,
    configs: Annotated[list[str], Argument(metavar="CONFIG", help="A YAML file, or a name from `pdx list`.")],
    out: shared.Out = None,
    changes: shared.Set = None,
    repeats: shared.Repeats = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Run experiments from configs.

    An interrupted run carries on when you give the same command again. With several configs, --out holds a
    folder for each.
    """
    _carry_out(context)


@app.command(epilog=_examples("pdx compare", "pdx compare results/table2 --against 'SVM default'"))
def compare(
    context: Context,
    folders: Annotated[list[Path] | None, Argument(metavar="DIR", help="Default: all of results/.")] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="accuracy, balanced_accuracy or auc.")] = None,
    against: Annotated[str | None, Option(metavar="MODEL", help="The reference. Default: the best model.")] = None,
) -> None:
    """Set printed figures beside ours, and model against model."""
    _carry_out(context)


@app.command(
    epilog=_examples(
        "pdx evaluate voices.csv --label status --subject id",
        "pdx evaluate parkinsons.data --label status --subject name --subject-pattern 'S\\d+'",
        "pdx evaluate oxford --model auto --model svm --permutations 100",
    )
)
def evaluate(
    context: Context,
    path: shared.Data,
    label: shared.Label = None,
    subject: shared.Subject = None,
    subject_pattern: shared.Pattern = None,
    positive: shared.Positive = None,
    negative: shared.Negative = None,
    drop: shared.Drop = None,
    keep: shared.Keep = None,
    drop_constant: shared.DropConstant = False,
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="NAME",
            help="May be repeated. Default: majority, logistic, svm, random_forest, elm, auto.",
        ),
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Folds of the cross-validation. Default: 5.")] = None,
    permutations: Annotated[int | None, Option(metavar="N", help="Shuffle diagnoses N times, for a p-value.")] = None,
    test: Annotated[str | None, Option(metavar="FILE", help="Train on all of DATA, and score on this cohort.")] = None,
    test_label: Annotated[str | None, Option(metavar="COL", help="That file's label, if it differs.")] = None,
    test_new_people: Annotated[
        bool, Option("--test-new-people", help="Its ids name other people than DATA's.")
    ] = False,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    out: shared.Out = None,
    changes: shared.Set = None,
    repeats: shared.Repeats = None,
    seed: shared.Seed = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> None:
    """Score models on your own table, on people they have never heard."""
    _carry_out(context)


@app.command(epilog=_examples("pdx describe", "pdx describe voices.xlsx --label status --subject id"))
def describe(
    context: Context,
    path: shared.Data = "oxford",
    label: shared.Label = None,
    subject: shared.Subject = None,
    subject_pattern: shared.Pattern = None,
    positive: shared.Positive = None,
    negative: shared.Negative = None,
    drop: shared.Drop = None,
    keep: shared.Keep = None,
    drop_constant: shared.DropConstant = False,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    every_column: Annotated[bool, Option("--all", help="Show every feature of a wide table.")] = False,
) -> None:
    """Show a table's statistics, classes, people and problems."""
    _carry_out(context)


@app.command(epilog=_examples("pdx fit voices.csv --label status --subject id --out voices.pdx"))
def fit(
    context: Context,
    path: shared.Data,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    label: shared.Label = None,
    subject: shared.Subject = None,
    subject_pattern: shared.Pattern = None,
    positive: shared.Positive = None,
    negative: shared.Negative = None,
    drop: shared.Drop = None,
    keep: shared.Keep = None,
    drop_constant: shared.DropConstant = False,
    model: Annotated[str, Option(metavar="NAME", help="One of pdx's own models.")] = "auto",
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
    changes: shared.Set = None,
    seed: shared.Seed = None,
) -> None:
    """Train one model on all the rows, and save it."""
    _carry_out(context)


@app.command(epilog=_examples("pdx predict voices.pdx new.csv --out predictions.csv"))
def predict(
    context: Context,
    model: Annotated[Path, Argument(metavar="FILE", help="A model file from `pdx fit`.")],
    path: shared.Data,
    out: Annotated[Path | None, Option(metavar="CSV", help="Where to write every row's prediction.")] = None,
    subject: shared.Subject = None,
    subject_pattern: shared.Pattern = None,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = None,
    sheet: shared.Sheet = None,
) -> None:
    """Give new recordings and people a class and a probability."""
    _carry_out(context)


@app.command(
    epilog=_examples(
        "pdx check --cases 42 --accuracy 92.86 --precision 62.5 --recall 100",
        "pdx check --cases 60-70 --sensitivity 95.45 --specificity 98.17",
    )
)
def check(
    context: Context,
    cases: Annotated[str, Option(metavar="N", help="The test set's size, or a range such as 60-70.")],
    positives: Annotated[
        int | None, Option(metavar="N", min=0, max=10**6, help="Its positive cases, if known.")
    ] = None,
    negatives: Annotated[
        int | None, Option(metavar="N", min=0, max=10**6, help="Its negative cases, if known.")
    ] = None,
    accuracy: shared.Printed = None,
    precision: shared.Printed = None,
    recall: shared.Printed = None,
    f1: shared.Printed = None,
    sensitivity: shared.Printed = None,
    specificity: shared.Printed = None,
    npv: shared.Printed = None,
    balanced_accuracy: shared.Printed = None,
) -> None:
    """List the confusion matrices behind printed percentages.

    Type each figure with the digits that were printed. The exit status is 1 if no matrix fits.
    """
    _carry_out(context)


@app.command(epilog=_examples("pdx report"))
def report(
    context: Context,
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder that holds result folders.")] = Path("results"),
) -> None:
    """Gather result folders into one report.html and README.md."""
    _carry_out(context)


@app.command("list", epilog=_examples("pdx list"))
def names(context: Context) -> None:
    """List the shipped configs, and every name that a config may use."""
    _carry_out(context)
