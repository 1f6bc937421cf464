"""The command `evaluate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from pdx.cli import options, topics
from pdx.cli.experiments import run_and_show
from pdx.cli.options import COHORT, LABELLED_TABLE, table_options

_MODELS_HELP = (
    "A model to train and score, or a FILE.pdx to score as it is. May be repeated. "
    "Default: majority, tuned_logistic, svm, extra_trees, elm, auto. "
    "For a continuous label, the first two are mean and tuned_ridge. "
    "Above 10,000 rows, bounded_svm and bounded_forest replace svm and extra_trees."
)
_FOLDS_HELP = "Folds of the cross-validation. Default: 5."
_PERMUTATIONS_HELP = "Shuffle the labels N times, for a p-value."
_THRESHOLD_HELP = "Choose the threshold in training: sensitivity=0.9, specificity=0.9 or a probability."
_PREVALENCE_HELP = "Give predictive values at this prevalence, such as 0.02."
_EXPLAIN_HELP = "Measure which features matter."
_CURVE_HELP = "Plot the score against the number of people."

Folds = Annotated[int | None, Option(metavar="N", help=_FOLDS_HELP, rich_help_panel=topics.SPLITS)]
Permutations = Annotated[int | None, Option(metavar="N", help=_PERMUTATIONS_HELP, rich_help_panel=topics.REPORT)]
Threshold = Annotated[str | None, Option(metavar="RULE", help=_THRESHOLD_HELP, rich_help_panel=topics.REPORT)]
Prevalence = Annotated[float | None, Option(metavar="P", help=_PREVALENCE_HELP, rich_help_panel=topics.REPORT)]
Explain = Annotated[bool, Option("--explain", help=_EXPLAIN_HELP, rich_help_panel=topics.REPORT)]
LearningCurve = Annotated[bool, Option("--learning-curve", help=_CURVE_HELP, rich_help_panel=topics.REPORT)]


@table_options(LABELLED_TABLE + COHORT)
def evaluate(
    paths: options.Data,
    table: dict[str, Any],
    models: Annotated[list[str] | None, Option("--model", metavar="NAME", help=_MODELS_HELP)] = None,
    folds: Folds = None,
    permutations: Permutations = None,
    threshold: Threshold = None,
    prevalence: Prevalence = None,
    explain: Explain = False,
    learning_curve: LearningCurve = False,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    changes: options.Set = None,
    repeats: options.Repeats = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score models on people they have never heard, and write a report."""
    from pdx.api import prepare
    from pdx.cli.console import measuring_bar
    from pdx.studies.recordings import Measurer

    with measuring_bar() as progress:
        config, tables = prepare(
            {"path": paths[0], "stack": paths[1:]} | table,
            _model_names(models) if models else None,
            options.overrides_from(changes),
            measurer=Measurer(jobs, scheduler, progress),
            folds=folds,
            repeats=repeats,
            seed=seed,
            permutations=permutations,
            threshold=threshold,
            prevalence=prevalence,
            explain=explain,
            learning_curve=learning_curve,
        )
    run_and_show(config, out, overwrite, jobs, scheduler, tables)


def _model_names(given: list[str]) -> list[str]:
    """Each name once, whether --model was repeated or its names were joined by commas."""
    names = []
    for text in given:
        names += [text] if Path(text).is_file() else [name.strip() for name in text.split(",")]
    return list(dict.fromkeys(names))
