"""A result folder's figures, tables and page, and what the terminal shows of it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pdx.papers.analyses  # noqa: F401 (registers the analyses that are about printed figures)
from pdx.analyses import ANALYSES
from pdx.analyses.base import RECOVERY, Analysis, Section, chosen_by
from pdx.analyses.prose.notices import notices
from pdx.analyses.solvers.parameters import notation
from pdx.engine import local
from pdx.render import html, latex, markdown
from pdx.render.blocks import Block, Figure, Heading, Table, Text
from pdx.store.results import Results

__all__ = ["ANALYSES", "PAGE", "Contents", "notices", "terminal_blocks", "write"]

PAGE = "report.md"
"""The report as Markdown, which a repository's web view shows."""
_SIGNPOST = "00_open_me.html"
"""It comes first in any listing of the folder, and leads to the report."""
_HEADINGS = {Section.VERDICTS: "Verdicts", Section.FIGURES: "A closer look", Section.TRAINING: "Data and training"}
"""The scores stand under the title, and the other sections bring headings of their own."""
_HEADINGS_OF_RECOVERY = _HEADINGS | {Section.TRAINING: "How the solvers ran"}


class Contents:
    """Each analysis's blocks, made once when first needed."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.analyses = chosen_by(results.config.report, results.task)
        self._blocks: dict[str, list[Block]] = {}

    def of(self, analysis: Analysis) -> list[Block]:
        if analysis.name not in self._blocks:
            self._blocks[analysis.name] = list(analysis.blocks(self.results))
        return self._blocks[analysis.name]

    def section(self, section: Section, heading_level: int = 2) -> list[Block]:
        blocks = [block for analysis in self.analyses if analysis.section is section for block in self.of(analysis)]
        return [replace(block, level=heading_level) if isinstance(block, Heading) else block for block in blocks]

    def page(self, title_level: int = 1, *, without: Section | None = None) -> Iterator[Block]:
        yield Heading(self.results.title, title_level)
        headings = _HEADINGS_OF_RECOVERY if self.results.task == RECOVERY else _HEADINGS
        for section in Section:
            if section is without:
                continue
            blocks = self.section(section, title_level + 1)
            if blocks and section in headings and not isinstance(blocks[0], Heading):
                yield Heading(headings[section], title_level + 1)
            yield from blocks


def write(results: Results, jobs: int) -> None:
    folder = results.folder
    contents = Contents(results)
    page = list(contents.page())
    figures = [(place, block) for place, block in enumerate(page) if isinstance(block, Figure)]

    def note_missing_characters(number: int, characters: str) -> None:
        place, figure = figures[number]
        if characters:
            note = f"No installed font has {characters}, so boxes stand in. Install a Noto font, and run this again."
            page[place] = replace(figure, caption=f"{figure.caption} {note}")

    local.run_all(_save, [(figure, folder) for _, figure in figures], note_missing_characters, jobs)

    files: dict[str, list[Block]] = defaultdict(list)
    files["table"] = [*contents.section(Section.SCORES), *map(Text, notices(results))]
    for analysis in contents.analyses:
        if analysis.has_own_files:
            files[analysis.file_stem] += contents.of(analysis)
    symbols = notation(results)
    for stem, blocks in files.items():
        name = results.config.name if stem == "table" else f"{results.config.name} {stem}"
        tables = _tables_with_notes(blocks)
        if tables:
            (folder / f"{stem}.md").write_text(markdown.render(tables), encoding="utf-8")
            (folder / f"{stem}.tex").write_text(latex.render(tables, name, symbols), encoding="utf-8")
    (folder / PAGE).write_text(markdown.render(page), encoding="utf-8")
    (folder / "report.html").write_text(html.render(results.title, page, folder), encoding="utf-8")
    (folder / _SIGNPOST).write_text(html.redirect("report.html"), encoding="utf-8")


def _save(figure: Figure, folder: Path) -> str:
    from pdx.render import canvas  # matplotlib is slow to import, and a worker may have it already

    return canvas.save(figure, folder)


def terminal_blocks(results: Results) -> list[Block]:
    contents = Contents(results)
    blocks: list[Block] = [Heading(results.title)]
    for analysis in contents.analyses:
        if analysis.section is Section.SCORES or analysis.in_terminal:
            blocks += [block for block in contents.of(analysis) if not isinstance(block, Figure)]
    return blocks


def _tables_with_notes(blocks: list[Block]) -> list[Table]:
    """A file of tables has no running text, so a sentence becomes a note of the table before it."""
    tables: list[Table] = []
    for block in blocks:
        if isinstance(block, Table):
            tables.append(block)
        elif isinstance(block, Text) and tables:
            tables[-1] = replace(tables[-1], notes=[*tables[-1].notes, block.text])
    return tables
