"""One page, and one README, for all the result folders in a folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pdx.errors import InputError
from pdx.report import content, html, markdown, paired, published
from pdx.report.blocks import Block, Figure, Heading, Table, Text
from pdx.store.archive import replacing
from pdx.store.results import Results

TITLE = "Which claims hold?"
_MARK = "<!-- Written by `pdx report`, which replaces it. -->"


def write(runs: Sequence[Results], folder: Path) -> list[Path]:
    runs = sorted(runs, key=_place)
    blocks = list(_blocks(runs))
    pages = {folder / "report.html": html.render(TITLE, blocks, folder), folder / "README.md": markdown.render(blocks)}
    for path in pages:
        if path.exists() and _MARK.encode() not in path.read_bytes():
            raise InputError(f"{path} was not written by pdx, so it is not replaced. Move it, and run this again")
    for path, text in pages.items():
        with replacing(path) as file:
            file.write(f"{text}\n{_MARK}\n".encode())
    return list(pages)


def _place(results: Results) -> tuple[Any, ...]:
    """Experiments that test the split itself come first, then each paper's tables, then the rest."""
    return not _shuffles(results), "paper" not in results.config, results.folder.name


def _shuffles(results: Results) -> bool:
    return any(entry["shuffled"] for entry in results.entries)


def _blocks(runs: Sequence[Results]) -> Iterator[Block]:
    sections = [
        [
            replace(block, name=f"{run.folder.name}/{block.name}") if isinstance(block, Figure) else block
            for block in content.everything(run, 2)
        ]
        for run in runs
    ]
    yield Heading(TITLE, 1)
    yield Text(
        "Every number here comes from a run. Each section's config.yaml, in its folder, repeats it with pdx run."
    )
    if _shuffles(runs[0]) and (lead := next((block for block in sections[0] if isinstance(block, Figure)), None)):
        sections[0].remove(lead)
        yield replace(lead, caption=f"{runs[0].title} {lead.caption}")
    if claims := [row for run in runs for row in paired.claims(run)]:
        yield paired.claims_table(claims)
    yield from _at_a_glance(runs)
    for section in sections:
        yield from section


def _at_a_glance(runs: Sequence[Results]) -> Iterator[Table]:
    headlines, counts = [], []
    for run in runs:
        if verdicts := list(published.verdicts(run)):
            words = Counter(verdict.word for verdict in verdicts)
            counts.append([run.title, *(str(words[word]) for word in published.VERDICTS)])
            best = max(verdicts, key=lambda verdict: (verdict.key == "accuracy", float(verdict.printed)))
            headlines.append([run.title, *best.cells()])
    if counts:
        columns = ["Experiment", "Model", "Figure", "Printed", "Ours", "Reached", "Verdict"]
        yield Table(
            "Each table's best printed accuracy, in percent", columns, headlines, [published.RULE], (0, 1, 2, 6)
        )
        yield Table(
            "All the printed figures, by verdict", ["Experiment", *map(str.capitalize, published.VERDICTS)], counts
        )
