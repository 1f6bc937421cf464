"""What a report is made of. All text is plain; each format escapes it in its own way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isnan
from typing import Any

UNDEFINED = "–"
_LABELS = {
    "auc": "AUC",
    "f1": "F1",
    "mcc": "MCC",
    "npv": "NPV",
    "negative_f1": "Negative F1",
    "seconds": "Time (ms)",
    "train_accuracy": "Training accuracy",
}


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    prose: Sequence[int] = (0,)
    """The columns that hold words, and so are set left and may wrap."""

    def pieces(self, width: int) -> Iterator["Table"]:
        """Tables that fit in `width` characters, each with the first column. A printed figure stays beside ours."""

        def need(column: int) -> int:
            cell = max((len(row[column]) for row in self.rows), default=0)
            cell = min(cell, width // 3 if column == 0 else 14) if column in self.prose else cell
            return 2 + max(cell, *map(len, self.columns[column].split() or [""]))

        pieces: list[list[int]] = [[0]]
        for column in range(1, len(self.columns)):
            pair = [column, column + 1] if self.columns[column + 1 : column + 2] == [PRINTED] else [column]
            if (
                len(pieces[-1]) > 1
                and self.columns[column] != PRINTED
                and sum(map(need, pieces[-1] + pair)) > width + 2
            ):
                pieces.append([0])
            pieces[-1].append(column)
        for piece in pieces:
            yield replace(
                self,
                title=self.title if piece is pieces[0] else "",
                columns=[self.columns[column] for column in piece],
                rows=[[row[column] for column in piece] for row in self.rows],
                notes=self.notes if piece is pieces[-1] else (),
                prose=[place for place, column in enumerate(piece) if column in self.prose],
            )


PRINTED = "printed"


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its PNG and PDF files."""
    caption: str
    draw: Callable[..., None]
    """Takes a matplotlib figure, then `data` as keywords."""
    data: dict[str, Any] = field(default_factory=dict)


Block = Heading | Text | Bullets | Table | Figure


def label(column: str) -> str:
    return _LABELS.get(column, column.replace("_", " ").capitalize())


def in_sentence(column: str) -> str:
    return label(column) if label(column).isupper() else label(column).lower()


def percent(fraction: float, decimals: int = 1) -> str:
    return UNDEFINED if isnan(fraction) else f"{100 * fraction:.{decimals}f}"


def with_spread(mean: float, sd: float) -> str:
    return percent(mean) if isnan(sd) else f"{percent(mean)} ± {percent(sd)}"


def with_interval(mean: float, low: float, high: float) -> str:
    return percent(mean) if isnan(low) else f"{percent(mean)} [{percent(low)}, {percent(high)}]"


def amount(value: float) -> str:
    """Three significant digits, or the whole number."""
    return UNDEFINED if isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def p_value(p: float) -> str:
    return UNDEFINED if isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
