"""Several result folders together: `pdx compare`, and the page and the screen of `pdx report`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from pdx.analyses.base import Section
from pdx.analyses.scores.claims import claims_tables
from pdx.analyses.scores.comparisons import comparisons
from pdx.analyses.scores.scores import across_scenarios
from pdx.analyses.solvers.costs import cost_comparisons
from pdx.errors import InputError
from pdx.optim.costs import COSTS
from pdx.papers import readings, story, summary
from pdx.render import html, markdown
from pdx.render.blocks import Block, Bullets, Figure, Heading, Table, Text
from pdx.reports.pages import PAGE, Contents
from pdx.store.files import replacing
from pdx.store.manifest import DIGEST, DIGEST_PAGE
from pdx.store.results import Results

TITLE = "Which claims hold?"
VERDICTS_PAGE = "verdicts.md"
_MARK = "<!-- Written by `pdx report`, which replaces it. -->"


def comparison(
    runs: Sequence[Results], metric: str | None, against: str | None, same_people: bool = False
) -> list[Block]:
    """Each run's verdicts, and the models against one another."""
    runs = summary.in_order(runs)
    found: list[Block] = []
    for results in runs:
        results.table("fits")  # a damaged folder is refused, even where the verdicts need none of its fits
        verdicts = Contents(results).section(Section.VERDICTS, heading_level=3)
        if verdicts:
            found += [Heading(f"{results.folder.name}: {results.title}"), *verdicts]
    found += summary.side_by_side(runs)
    if metric in COSTS:
        found += cost_comparisons(runs, metric, against)
    else:
        found += comparisons(runs, metric, against, same_people)
    printed_figures = [*summary.verdict_counts(runs), *summary.headlines(runs)] if len(runs) > 1 else []
    if printed_figures:
        found += [Heading("Summary"), *printed_figures]  # last, where a terminal leaves it in view
    return found or [Text("There is nothing to compare: no published figures, and no two models on the same splits.")]


def write(runs: Sequence[Results], folder: Path) -> list[Path]:
    """The README links to each experiment's page. The web page holds them all, so that it can be sent as one file."""
    runs = summary.in_order(runs)
    in_short = list(_in_short(runs))
    verdicts = list(_verdicts(runs))
    links = [(f"{run.title} ({run.folder.name})", f"{run.folder.name}/{_page_of(run)}") for run in runs]
    if in_short:
        links.insert(0, ("Every verdict, with its evidence", VERDICTS_PAGE))
    readme = markdown.render([Heading(TITLE, 1), *(in_short or verdicts), Heading("Read on")])
    shown = in_short + [block for block in verdicts if not any(_is_same(block, other) for other in in_short)]
    sections = [block for run in runs for block in _section(run, shown)]
    pages = {
        folder / "report.html": html.render(TITLE, [Heading(TITLE, 1), *shown, *sections], folder),
        folder / "README.md": f"{readme}\n{markdown.links(links)}",
    }
    if in_short:
        pages[folder / VERDICTS_PAGE] = markdown.render([Heading("Every verdict", 1), *verdicts])

    for path in pages:
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise InputError(f"{path} was not written by pdx, so it is not replaced. Move it, and run this again")
    for path, text in pages.items():
        with replacing(path) as file:
            file.write(f"{text}\n{_MARK}\n".encode())
    return list(pages)


def one_screen(runs: Sequence[Results]) -> Iterator[Block]:
    runs = summary.in_order(runs)
    if told := story.stories(runs):
        yield from story.in_short(told)
        return
    yield from summary.headlines(runs)
    for run in _with_shuffles(runs):
        table = across_scenarios(run)
        yield replace(table, title=f"{run.title} {table.title}")


def _in_short(runs: Sequence[Results]) -> Iterator[Block]:
    """Nothing, unless some config names a paper's headline model."""
    told = story.stories(runs)
    if not told:
        return
    yield from story.in_short(told)
    for one in told:
        yield Heading(one.paper)
        yield Bullets(list(one.points()))
    for run in _with_shuffles(runs):
        yield Heading("What is left on new people")
        yield Text(
            "A split by recording puts the same people on both sides, so a model can score by recognising voices. "
            "Shuffling the diagnoses between people shows how much that alone earns."
        )
        yield from _first_figure(run)
    yield from story.published_claims(runs)


def _first_figure(run: Results) -> list[Block]:
    return [_in_folder(block, run) for block in Contents(run).section(Section.FIGURES)[:1]]


def _verdicts(runs: Sequence[Results]) -> Iterator[Block]:
    of_tables = [*summary.headlines(runs), *summary.verdict_counts(runs), *summary.side_by_side(runs)]
    if of_tables:
        yield Heading("The papers' tables")
        yield from of_tables
    for run in _with_readings(runs):
        yield Heading(run.title)
        yield from (_in_folder(block, run) for block in readings.Readings().blocks(run))
    for run in _with_shuffles(runs):
        yield Heading(run.title)
        yield across_scenarios(run)
        yield from _first_figure(run)
    of_claims = list(claims_tables(runs))
    if of_claims:
        yield Heading("Claims")
        yield from of_claims


def _with_readings(runs: Sequence[Results]) -> list[Results]:
    return [run for run in runs if "readings" in run.config.report.show]


def _with_shuffles(runs: Sequence[Results]) -> list[Results]:
    """The experiments that test the split itself, by setting shuffled diagnoses beside real ones."""
    return [run for run in runs if len({scenario.shuffled for scenario in run.scenarios}) == 2]


def _page_of(run: Results) -> str:
    if (run.folder / DIGEST).is_file():
        return DIGEST_PAGE
    return PAGE if PAGE in run.manifest.files else "table.md"  # format 1 has no page


def _section(run: Results, first_page: list[Block]) -> Iterator[Block]:
    """An experiment's own page, without the tables and figures that the first page has shown."""
    title, *blocks = (_in_folder(block, run) for block in Contents(run).page(2, without=Section.COMPARISONS))
    if not _with_readings([run]) and not _with_shuffles([run]):
        yield from [title, *blocks]
        return

    yield Heading(f"In detail: {run.title}")
    blocks = [block for block in blocks if not any(_is_same(block, shown) for shown in first_page)]
    for block, following in zip_longest(blocks, blocks[1:]):
        is_empty_section = isinstance(block, Heading) and isinstance(following, Heading | None)
        if not is_empty_section:
            yield block


def _is_same(block: Block, other: Block) -> bool:
    if isinstance(block, Figure):
        return isinstance(other, Figure) and block.name == other.name
    return isinstance(block, Table) and block == other


def _in_folder(block: Block, run: Results) -> Block:
    return replace(block, name=f"{run.folder.name}/{block.name}") if isinstance(block, Figure) else block
