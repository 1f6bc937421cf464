"""What an analysis is: it takes something from each fold, makes a table of it, and then blocks for the report."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, ClassVar, Final, TypeVar

import pandas as pd

from pdx.config.schema import ModelConfig, Report
from pdx.core.arrays import Array
from pdx.core.registry import summary
from pdx.data import Dataset
from pdx.models.fit import Fit, Training
from pdx.models.sample import Sample
from pdx.render.blocks import Block
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import Blocks, Uncertainty
from pdx.statistics.metrics.base import Study
from pdx.statistics.splits import Split
from pdx.store.manifest import Level
from pdx.store.results import Results

RECOVERY: Final = "recovery"
"""The task of a config that has a `problem`."""
EVERY_TASK = frozenset({"classification", "regression", RECOVERY})


class Section(IntEnum):
    """The parts of a report, in order."""

    SCORES = auto()
    """Also printed in the terminal, and written to table.md and table.tex."""
    VERDICTS = auto()
    """Also printed by `pdx compare`."""
    FIGURES = auto()
    NOTICES = auto()
    TRAINING = auto()
    COMPARISONS = auto()
    METHODS = auto()


@dataclass(frozen=True)
class Fitted:
    """One fit of a model: on a fold's training rows, or on an instance of a recovery problem."""

    model: ModelConfig
    report: Report
    fit: Training


@dataclass(frozen=True)
class Fold(Fitted):
    """One trained model, with the rows that trained it and the rows that tested it."""

    fit: Fit
    train: Sample
    test: Sample
    scores: Array
    """Test rows by outputs; NaN if the model gave none."""
    seed: int
    """That of the fit."""
    repeat: int
    level: Level
    """`person` where people are known and kept whole."""


@dataclass(frozen=True)
class Fits:
    """All the fits of one model, in either kind of study."""

    name: str
    model: ModelConfig
    folds: list[tuple[int, int]]
    """The repeat and the fold of each fit. An instance of a recovery problem is a repeat with the one fold 0."""
    taken: dict[str, list[Any]]
    """By the analysis's name, what it took from each fit."""
    report: Report


@dataclass(frozen=True)
class Evaluation(Fits):
    """One model's finished folds on one table and split."""

    dataset: Dataset
    split: Split
    cases: dict[str, list[Cases]]
    """Each repeat's tested cases, by level: "recording", and "person" where people are kept apart."""
    metrics: dict[str, dict[str, Array]]
    """By level and metric, each repeat's value."""
    level: Level
    """`person` where people are known and kept whole."""
    blocks: Blocks
    tested_also_train: bool
    """False for an outside cohort."""
    is_headline: bool
    """Whether the report's sentences are about this model."""

    @property
    def mixes_people(self) -> bool:
        """Whether the same people are on both sides, so that no interval says anything of a new person."""
        return self.dataset.has_people and self.level != "person" and self.tested_also_train

    def uncertainty(self, repeats: list[Cases]) -> Uncertainty:
        """The intervals of these cases, which may be any part of each repeat's."""
        return Uncertainty(repeats, self.blocks, tested_also_train=self.tested_also_train)

    def scored(self, level: str) -> list[Cases]:
        """Every repeat, or none if a fit diverged in any."""
        if not all(cases.is_scored for cases in self.cases[level]):
            return []
        return [cases.used() for cases in self.cases[level]]

    def by_repeat(self) -> pd.DataFrame:
        """Every metric at each level, with a row for each repeat."""
        repeats = range(len(self.cases["recording"]))
        parts = [pd.DataFrame({"level": level, "repeat": repeats, **values}) for level, values in self.metrics.items()]
        return pd.concat(parts)


class Analysis:
    """One output of a run. A subclass gives its `name` and `section`, and the methods that it needs."""

    name: ClassVar[str]
    section: ClassVar[Section] = Section.FIGURES
    position: ClassVar[int] = 100
    """Within a section, lower positions come first."""
    tasks: ClassVar[frozenset[str]] = frozenset({"classification", "regression"})
    """The runs that it applies to. In one of `recovery`, `take` gets only a `Fitted`, and `table` only `Fits`."""
    optional: ClassVar[bool] = False
    """It runs only if the config's `report.show` names it."""
    can_be_hidden: ClassVar[bool] = True
    """`report.hide` may name it. False for warnings, and for what other analyses read."""
    stem: ClassVar[str | None] = None
    """The stem of its files, if that is not its name."""
    has_own_files: ClassVar[bool] = False
    """Its blocks are also written to Markdown and LaTeX files."""
    in_terminal: ClassVar[bool] = False
    """Its blocks are printed after a run, whatever their section."""
    on_shuffles: ClassVar[bool] = False
    """It analyses the runs of the permutation test, and not the real ones."""
    fit_columns: ClassVar[tuple[str, ...]] = ()
    """Keys of the dict that it takes from a fold, which also become columns of fits.csv and summary.csv."""

    @property
    def description(self) -> str:
        return summary(type(self))

    @property
    def file_stem(self) -> str:
        return self.stem or self.name

    def check(self, dataset: Dataset) -> None:
        """Refuse, before any work, a table that it cannot analyse."""

    def take(self, fold: Fold) -> Any:
        """What is needed of a trained model, as numbers, text and arrays, or lists and dicts of those."""
        return None

    def table(self, evaluation: Evaluation) -> pd.DataFrame | None:
        """One model's rows of the CSV file. The column `model` is added to them."""
        return None

    def table_of_data(self, dataset: Dataset, in_cohort: Array) -> pd.DataFrame | None:
        """The CSV file, for an analysis of the run's first table and not of its models.

        `in_cohort` marks the rows of an outside cohort.
        """
        return None

    def blocks(self, results: Results) -> Iterable[Block]:
        """Its part of the report, from the result folder alone."""
        return ()


ANALYSES: dict[str, Analysis] = {}

AnalysisType = TypeVar("AnalysisType", bound=type[Analysis])


def analysis(kind: AnalysisType) -> AnalysisType:
    """Register an analysis under its name."""
    ANALYSES[kind.name] = kind()
    return kind


def chosen_by(report: Report, task: Study) -> list[Analysis]:
    """The analyses that a run has, in the order of the report."""
    chosen = [one for one in ANALYSES.values() if not one.optional or one.name in report.show]
    chosen = [one for one in chosen if one.name not in report.hide and task in one.tasks]
    return sorted(chosen, key=lambda one: (one.section, one.position, one.name))
