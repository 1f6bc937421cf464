"""The commands that run configs and read result folders: `run`, `compare` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pdx.cli import options, topics
from pdx.errors import InputError, unknown

if TYPE_CHECKING:
    from pdx.config import Config
    from pdx.store.results import Results
    from pdx.studies.loaded import LoadedData

_QUIET_HELP = "Show only progress. The tables are in each folder."
_FOLDERS_HELP = "Result folders. Default: all those in results/."
_PARENT_HELP = "A folder that holds result folders. Default: results."


def run(
    configs: Annotated[list[str], Argument(metavar="CONFIG", help="A YAML file, or a name from `pdx list`.")],
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    changes: options.Set = None,
    repeats: options.Repeats = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    quiet: Annotated[bool, Option("--quiet", help=_QUIET_HELP, rich_help_panel=topics.RUNNING)] = False,
) -> None:
    """Run experiments from configs.

    An interrupted run carries on when you give the same command again. With several configs, --out holds a
    folder for each.
    """
    from pdx.cli.console import say
    from pdx.config import load
    from pdx.studies.run import check

    overrides = options.overrides_from(changes, {"repeats": repeats, "seed": seed})
    loaded = [load(config, overrides) for config in configs]
    if len({config.name for config in loaded}) < len(loaded):
        raise InputError("two of these configs have one name, and so one result folder. Give each its own `name`")
    # A fault in the last config should not wait until the others have run.
    for config in loaded:
        check(config)
    for number, config in enumerate(loaded, 1):
        folder = out / config.name if out and len(loaded) > 1 else out
        if quiet:
            say(f"[{number}/{len(loaded)}] {config.title or config.name}")
        run_and_show(config, folder, overwrite, jobs, scheduler, quiet=quiet)


def compare(
    folders: Annotated[list[Path] | None, Argument(metavar="DIR", help=_FOLDERS_HELP)] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="A metric such as auc, or a cost to a gap such as products.")
    ] = None,
    against: Annotated[str | None, Option(metavar="MODEL", help="The reference. Default: the best model.")] = None,
    same_people: Annotated[bool, Option("--same-people", help="An id names one person in both folders.")] = False,
) -> None:
    """Compare printed figures with ours, and one model with another.

    Two folders with different people or splits are paired on the people whom both tested.
    """
    from pdx.optim.costs import COSTS
    from pdx.render.terminal import show
    from pdx.reports import overview
    from pdx.statistics.metrics import METRICS
    from pdx.statistics.metrics.base import check_can_rank
    from pdx.store.workspace import RESULTS

    if metric is not None and metric not in (*METRICS, *COSTS):
        raise unknown("--metric", metric, [*METRICS, *COSTS])
    check_can_rank(metric or "")
    runs = _open_all(folders or [RESULTS])
    show(overview.comparison(runs, metric, against, same_people))


def report(
    folder: Annotated[Path | None, Argument(metavar="DIR", help=_PARENT_HELP)] = None,
) -> None:
    """Gather result folders into one report, and show their verdicts.

    It writes report.html and README.md into DIR.
    """
    from pdx.cli.console import say
    from pdx.render.terminal import show
    from pdx.reports import overview
    from pdx.store.workspace import RESULTS

    folder = folder or RESULTS
    runs = _open_all([folder])
    if runs[0].folder == folder:
        raise InputError(f"{folder} is one result folder, with its own report.html. Name the folder that holds it")
    first, second, *_ = overview.write(runs, folder)
    show(overview.one_screen(runs))
    say(f"Wrote {first} and {second}.")


def run_and_show(
    config: "Config",
    out: Path | None,
    overwrite: bool,
    jobs: int | None,
    scheduler: str | None,
    tables: "list[LoadedData] | None" = None,
    *,
    quiet: bool = False,
) -> None:
    """Run one config with a progress bar, and print its main tables."""
    from pdx.analyses.prose.notices import notices
    from pdx.cli.console import measuring_bar, progress_bar, say, say_notices
    from pdx.render.terminal import show
    from pdx.reports.pages import terminal_blocks
    from pdx.studies import run as study
    from pdx.studies.recordings import Measurer

    # Recordings have a progress bar of their own.
    with measuring_bar() as progress:
        tables = tables or study.load_tables(config, Measurer(jobs, scheduler, progress))
    with progress_bar(config.name) as progress:
        results = study.run(
            config, out, overwrite=overwrite, jobs=jobs, scheduler=scheduler, progress=progress, say=say, tables=tables
        )
    if not quiet:
        show(terminal_blocks(results))
        say_notices(notices(results))
        say(f"Wrote {results.folder}. Open {results.folder / 'report.html'} first: it has every table and figure.")


def _open_all(folders: list[Path]) -> list["Results"]:
    """Each folder is a result folder, or holds some."""
    from pdx.store.manifest import is_result
    from pdx.store.results import Results, folders_in
    from pdx.store.workspace import RESULTS

    found = []
    for folder in folders:
        inside = [] if is_result(folder) else folders_in(folder)
        if not inside and folder == RESULTS:
            raise InputError(
                "there are no results yet. `pdx run table4` makes the first, and `pdx list` names the others"
            )
        found.extend(inside or [folder])
    return [Results(folder) for folder in dict.fromkeys(found)]
