"""`pdx check`: the account of whether a paper's printed percentages are possible."""

from collections.abc import Iterator, Sequence

from pdx.analyses.formatting import column
from pdx.core.arrays import Array
from pdx.papers.check.examining import (
    CONSISTENT,
    INCONSISTENT,
    UNDECIDED,
    UNTESTED,
    Examination,
    examine,
    near_misses,
    shared_class_sizes,
)
from pdx.papers.check.matrices import CHECKABLE, SearchTooLargeError, Solutions, values_of
from pdx.papers.check.printed import PrintedRow
from pdx.papers.check.table import PrintedTable
from pdx.render.blocks import UNDEFINED, Block, Bullets, Table, Text, counted, percent
from pdx.statistics.binomial import wilson_interval

MOST_SHOWN = 20
_COUNTS = ("TP", "FP", "FN", "TN")
_FOLD_ASSUMPTION = (
    "Means are tested for one stratified cross-validation: each case is tested once, the folds differ by at most one "
    "case in size and in each class, and each fold holds both classes unless only accuracy is tested. Repeated, "
    "unstratified or person-wise folds can give other means."
)


def check_row(row: PrintedRow) -> tuple[bool, list[Block]]:
    """Whether one model's figures escape being inconsistent, and the account of it."""
    finding = examine(row)
    blocks: list[Block] = []
    found = finding.solutions
    if found is None:
        blocks.append(Text(f"As means over {row.design.folds} stratified folds, the figures are {finding.verdict}."))
    elif finding.verdict == UNDECIDED:
        raise SearchTooLargeError
    elif finding.verdict == INCONSISTENT:
        blocks.append(Text("No confusion matrix gives these figures on one test set. A mean over several might."))
    elif found.count <= MOST_SHOWN and found.is_complete:
        blocks.append(_matrices(found))
    else:
        blocks += [_ranges(found), _matrices(found)]

    remarks = list(_remarks(finding))
    if remarks:
        blocks.append(Bullets(remarks))
    if found is None:
        blocks.append(Text(_FOLD_ASSUMPTION))
    return finding.verdict != INCONSISTENT, blocks


def check_table(table: PrintedTable) -> tuple[bool, list[Block]]:
    """Whether no row of a table is inconsistent, and the account of it."""
    findings = [examine(row) for row in table.rows]
    verdicts = [finding.verdict for finding in findings]
    tally = [f"{verdicts.count(verdict)} {verdict}" for verdict in dict.fromkeys(verdicts)]
    title = f"{counted(len(findings), 'row')}: {', '.join(tally)}"
    columns = ["Model", "Verdict", "Matrices", *_COUNTS]
    rows = [[finding.row.name, finding.verdict, *_counts(finding.solutions)] for finding in findings]
    if all(finding.solutions is None for finding in findings):
        columns = columns[:2]
        rows = [row[:2] for row in rows]
    blocks: list[Block] = [Table(title, columns, rows, list(_notes(table, findings)), prose=(0, 1))]

    remarks = []
    for finding in findings:
        remarks += [f"{finding.row.name}: {remark}" for remark in _remarks(finding)]
    if remarks:
        blocks.append(Bullets(remarks))

    if len(findings) > 1:
        blocks.append(Text(_sharing("As printed", findings)))
        if any("precision" in row.figures and row.design.fold_count == 1 for row in table.rows):
            exchanged = [examine(row.exchanged()) for row in table.rows]
            blocks.append(Text(_sharing("With precision and recall exchanged", exchanged)))
    return INCONSISTENT not in verdicts, blocks


def _notes(table: PrintedTable, findings: Sequence[Examination]) -> Iterator[str]:
    if table.unused_headings:
        yield f"Columns that were not checked: {', '.join(table.unused_headings)}."
    fractions = [metric for metric in CHECKABLE if any(metric in row.fractions for row in table.rows)]
    if fractions:
        yield f"Read as fractions from 0 to 1: {_metric_names(fractions)}."
    if any(found.solutions and found.solutions.count and not found.solutions.is_complete for found in findings):
        yield "A + marks a search of a sample: more matrices fit, and the ranges may be wider."
    if any(row.design.fold_count > 1 for row in table.rows):
        yield _FOLD_ASSUMPTION


def _remarks(finding: Examination) -> Iterator[str]:
    row = finding.row
    if finding.verdict == INCONSISTENT:
        yield from near_misses(row)
    elif finding.verdict == UNDECIDED:
        yield "The search ended before it found a fit or ruled one out. The number of positives would shorten it."
    elif finding.verdict == UNTESTED and row.figures and row.design.folds is None:
        yield (
            "No one matrix fits, but the figures have a spread and so may be means. "
            "Give --folds K, or --folds 1 if they are of one test set."
        )
    if finding.untested:
        yield f"Not tested as a mean over folds: {_metric_names(finding.untested)}."


def _sharing(reading: str, findings: Sequence[Examination]) -> str:
    consistent = [finding for finding in findings if finding.verdict == CONSISTENT]
    if len(consistent) < 2:
        return f"{reading}, fewer than two rows are consistent, so there are none to share a test set."
    rows = (
        f"the {len(consistent)} rows" if len(consistent) == len(findings) else f"the {len(consistent)} consistent rows"
    )
    sizes = shared_class_sizes(consistent)
    if not len(sizes):
        if sizes.is_complete:
            return f"{reading}, {rows} cannot share one test set: no numbers of positives and negatives suit them all."
        return f"{reading}, the search ended before it could tell whether {rows} can share one test set."
    answer = f"{reading}, {rows} can share one test set"
    if not sizes.is_complete:
        return f"{answer}."
    return f"{answer}, with {_span(sizes.positives)} positives and {_span(sizes.negatives)} negatives."


def _metric_names(metrics: Sequence[str]) -> str:
    return ", ".join(column(metric).in_sentence for metric in metrics)


def _span(counts: Array) -> str:
    if counts.min() == counts.max():
        return str(counts.min())
    return f"{counts.min()}–{counts.max()}"


def _counts(found: Solutions | None) -> list[str]:
    if found is None or not found.count:
        return [UNDEFINED] * (1 + len(_COUNTS))
    count = f"{found.count:,}" if found.is_complete else f"{found.count:,}+"
    return [count, *map(_span, found.ends().T)]


def _ranges(found: Solutions) -> Table:
    ends = found.ends()
    counts = {"Cases": ends.sum(axis=1), "Positives": found.positives, **dict(zip(_COUNTS, ends.T, strict=True))}
    rows = [[name, str(values.min()), str(values.max())] for name, values in counts.items()]
    for metric in CHECKABLE:
        if metric == "sensitivity":  # the same as recall
            continue
        values = values_of(metric, ends)
        if len(values):
            rows.append([column(metric).label, percent(values.min(), 2), percent(values.max(), 2)])
    notes = ["Metrics are in percent."]
    if not found.is_complete:
        notes.append("Too many matrices fit to visit them all, so these are the ranges of a sample and may be wider.")
    return Table("The figures are consistent", ["", "Least", "Greatest"], rows, notes)


def _matrices(found: Solutions) -> Table:
    rows = []
    for tp, fp, fn, tn in found.first(MOST_SHOWN).tolist():
        total = tp + fp + fn + tn
        low, high = map(float, wilson_interval((tp + tn) / total, total))
        counts = [str(count) for count in (total, tp, fp, fn, tn)]
        accuracy = percent((tp + tn) / total, 2)
        baseline = percent(max(tp + fn, tn + fp) / total, 2)
        rows.append([*counts, accuracy, f"{percent(low)} to {percent(high)}", baseline])
    title = "one confusion matrix fits" if found.count == 1 else f"{found.count:,} confusion matrices fit"
    title = title.capitalize() if found.is_complete else f"At least {title}"
    notes = [
        "In percent. The interval is Wilson's, for independent cases; with several recordings of a person it is too "
        "narrow. The baseline always answers the larger class."
    ]
    if found.count > MOST_SHOWN:
        notes.append(f"These are the first {MOST_SHOWN}. More figures, or --positives, would narrow them down.")
    columns = ["Cases", *_COUNTS, "Accuracy", "95% interval", "Majority baseline"]
    return Table(title, columns, rows, notes, prose=())
