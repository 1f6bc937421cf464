"""The scores of each speech task and each set of measures alone, and what fusing them gains."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from pdx.analyses.base import Analysis, Evaluation, Fold, Section, analysis
from pdx.analyses.explain.importance import taken_by_repeat
from pdx.analyses.explain.subgroups import group_figure, group_metrics, group_scores, group_table
from pdx.analyses.formatting import column, score_in_words
from pdx.core.arrays import Array
from pdx.core.pooling import NO_WEIGHT, Pooling
from pdx.models.training.fusion import Fused
from pdx.render.blocks import Block, Table, counted, joined, p_value
from pdx.statistics.cases import Cases
from pdx.statistics.metrics import METRICS
from pdx.statistics.significance import Difference, paired_difference
from pdx.store.results import ModelResults, Results

FUSED = "fused"
_NO_DIFFERENCE = Difference(np.nan, np.nan, np.nan, np.nan)


class Repeat(NamedTuple):
    """The tested recordings of one repeat."""

    fused: Cases
    own: Cases
    """With the scores of one part."""
    has_part: Array


class Parts(Analysis):
    """A subclass gives each part's own scores of its recordings."""

    section = Section.FIGURES
    position = 15
    has_own_files = True
    in_terminal = True
    key: ClassVar[str]
    """The column that names the part."""
    noun: ClassVar[str]

    def alone(self, evaluation: Evaluation) -> dict[str, list[Repeat]]:
        raise NotImplementedError

    def table(self, evaluation: Evaluation) -> pd.DataFrame | None:
        if evaluation.model.is_reference or not evaluation.scored("recording"):
            return None
        parts = self.alone(evaluation)
        rows = []
        for name, repeats in parts.items():
            alone = [repeat.own[repeat.has_part].as_people() for repeat in repeats]
            fused = [_of_those_with(repeat).as_people() for repeat in repeats]
            gain = _gain(evaluation, fused, alone, len(parts))
            gains = {"gain": gain.mean, "gain_low": gain.low, "gain_high": gain.high, "p": gain.p}
            rows.append({self.key: name, **group_scores(evaluation, alone, group_metrics(evaluation, True)), **gains})
        if not rows:
            return None
        everyone = evaluation.scored(evaluation.level)
        rows.append({self.key: FUSED, **group_scores(evaluation, everyone, group_metrics(evaluation, False))})
        return pd.DataFrame(rows)

    def blocks(self, results: Results) -> Iterator[Block]:
        for scenario in results.scenarios:
            model = scenario.headline
            if model and not scenario.shuffled and len(parts := model.rows(self.name)):
                names = parts[self.key].tolist()
                yield group_table(model, parts, names, self.noun)
                yield _gains_table(model, parts[:-1], names[:-1], self.noun)
                yield from group_figure(model, parts[:-1], names[:-1], self.noun, self.name, FUSED)


@analysis
class SpeechTasks(Parts):
    """With --speech-task, the scores of each task alone and of all fused, and the gain from fusing."""

    name = "speech_tasks"
    key = "speech_task"
    noun = "speech task"

    def alone(self, evaluation: Evaluation) -> dict[str, list[Repeat]]:
        parts = defaultdict(list)
        for code, name in enumerate(evaluation.dataset.schema.speech_tasks):
            for cases in evaluation.scored("recording"):
                has_task = np.asarray(cases.speech_tasks == code)
                if has_task.any():
                    parts[name].append(Repeat(cases, cases, has_task))
        return parts


@analysis
class MeasureSets(Parts):
    """Where a recording has several sets of measures, the scores of each alone and of all together."""

    name = "measure_sets"
    key = "measures"
    noun = "set of measures"

    def take(self, fold: Fold) -> dict[str, dict[str, Array]] | None:
        fused = fold.fit.pipeline.learner
        if not isinstance(fused, Fused) or len({member.task for member in fused.members}) == len(fused.members):
            return None  # with one set for each task, the tasks' scores say it all
        pipeline = fold.fit.pipeline
        X = pipeline.transform(fold.test.X)
        cases = Pooling.of(fold.test.target, fold.test.people).case_of_row
        taken = {}
        for name in dict.fromkeys(member.measure_set for member in fused.members):
            own = fused.of_set(name)
            taken[name] = {"scores": own.scores(X), "weights": own.row_weights(X, cases)}
        return taken

    def alone(self, evaluation: Evaluation) -> dict[str, list[Repeat]]:
        parts = defaultdict(list)
        for number, folds in taken_by_repeat(evaluation, self.name).items():
            fused = evaluation.cases["recording"][number]
            for name in [name for name in folds[0] if fused.is_scored and all(name in fold for fold in folds)]:
                scores, weights = (np.concatenate([fold[name][key] for fold in folds]) for key in ("scores", "weights"))
                if (weights > NO_WEIGHT).any():
                    parts[name].append(
                        Repeat(fused, replace(fused, scores=scores, weights=weights), weights > NO_WEIGHT)
                    )
        return parts


def _of_those_with(repeat: Repeat) -> Cases:
    """All the recordings of each case that has the part."""
    cases = repeat.fused.pooling().case_of_row
    return repeat.fused[np.isin(cases, cases[repeat.has_part])]


def _gain(evaluation: Evaluation, fused: list[Cases], alone: list[Cases], comparisons: int) -> Difference:
    metric = METRICS[evaluation.report.metric]
    if evaluation.mixes_people or metric.needs in ("probabilities", "prevalence"):
        return _NO_DIFFERENCE
    of_fused = evaluation.uncertainty(fused).measured(metric)
    of_part = evaluation.uncertainty(alone).measured(metric)
    return paired_difference(of_fused, of_part, comparisons)


def _gains_table(model: ModelResults, parts: pd.DataFrame, names: list[str], noun: str) -> Table:
    shown = column(model.results.config.report.metric)
    rows = []
    for name, part in zip(names, parts.to_dict("records"), strict=True):
        rows.append([name, shown.with_interval(part["gain"], part["gain_low"], part["gain_high"]), p_value(part["p"])])
    note = (
        f"Each difference is on the people who have that {noun}, with the same folds. Intervals (95%) and p-values "
        f"have Bonferroni's correction for {counted(len(rows), 'comparison')}."
    )
    title = f"Fused minus each {noun} alone: {shown.in_sentence} of {model.name}{shown.in_units}{model.scenario.suffix}"
    return Table(title, [noun.capitalize(), "Difference", "p"], rows, [note])


def sentences(model: ModelResults) -> Iterator[str]:
    name = model.results.config.report.metric
    metric = METRICS[name]
    for kind, plural in ((SpeechTasks, "speech tasks"), (MeasureSets, "sets of measures")):
        parts = model.rows(kind.name)[:-1]
        if len(parts) < 2 or name not in parts or parts[name].isna().all():
            continue
        best = parts.iloc[int(np.argmax(metric.merit(parts[name].to_numpy())))]
        yield f"The score fuses the {plural} {joined(parts[kind.key], 8)}."
        yield f"The best alone is {best[kind.key]}, with {score_in_words(dict(best), name)}."
        if np.isfinite(best["gain_low"]):
            least, most = sorted(metric.merit(best[["gain_low", "gain_high"]].to_numpy(float)))
            verdict = "is not shown to do better"
            if least > 0 or most < 0:
                verdict = "does better" if least > 0 else "does worse"
            yield f"Fusing {verdict}."
