"""Each site's scores under --hold-out, and how well the site itself can be told from the features."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pdx import models
from pdx.analyses.base import Analysis, Evaluation, Section, analysis
from pdx.analyses.explain.subgroups import group_figure, group_metrics, group_scores, group_table
from pdx.analyses.formatting import column, score_in_words
from pdx.core.arrays import Array, renumber
from pdx.core.targets import Classes
from pdx.data import Dataset
from pdx.models import trainer
from pdx.models.sample import Sample
from pdx.render.blocks import Block, Table
from pdx.statistics.binomial import FEWEST_PEOPLE
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import Blocks, Uncertainty
from pdx.statistics.metrics import METRICS
from pdx.store.results import ModelResults, Results

_MOST_ROWS = 5000
_ON_CLASSES = "The AUC of all together compares only people of one site, so a site with one class has no part in it."
_ON_NUMBERS = "R² and Spearman's correlation of all together compare only people of one site."
_ON_INTERVALS = "The intervals speak of new people at these sites, and not of a new site."


@analysis
class HeldOut(Analysis):
    """Under --hold-out, the scores of each site or given fold."""

    name = "held_out"
    section = Section.FIGURES
    position = 20
    has_own_files = True
    in_terminal = True

    def table(self, evaluation: Evaluation) -> pd.DataFrame | None:
        sites = evaluation.dataset.sites
        repeats = evaluation.scored(evaluation.level)
        if sites is None or not repeats:
            return None
        of_one_site = replace(evaluation, tested_also_train=False)  # its people train none of its models
        metrics = group_metrics(evaluation, splits_cases=False)
        rows = []
        for code, name in enumerate(sites.names):
            members = [replace(cases[cases.folds == code], sites=None) for cases in repeats]
            scores = group_scores(of_one_site, members, metrics)
            present = np.unique(members[0].target.values)
            if 1 < len(present) < len(evaluation.dataset.target.names):
                scores["auc"], scores["auc_low"], scores["auc_high"] = _auc_among(present, members[0], of_one_site)
            rows.append({"group": name, **scores})
        return pd.DataFrame(rows)

    def blocks(self, results: Results) -> Iterator[Block]:
        for scenario in results.scenarios:
            model = scenario.headline
            if model and len(groups := model.rows(self.name)):
                names = groups["group"].tolist()
                note = f"{_ON_CLASSES if scenario.data.classes else _ON_NUMBERS} {_ON_INTERVALS}"
                yield group_table(model, groups, names, scenario.data.hold_out, note)
                yield from group_figure(model, groups, names, scenario.data.hold_out, self.name)


@analysis
class SiteRecognition(Analysis):
    """Under --hold-out, how well the features tell the sites apart."""

    name = "site_recognition"
    section = Section.FIGURES
    position = 21

    def table(self, evaluation: Evaluation) -> pd.DataFrame | None:
        if evaluation.dataset.sites is None or not evaluation.is_headline:
            return None
        cases = _recognised(evaluation.dataset)
        if cases is None:
            return None
        blocks = Blocks.of(cases.target.pooled(cases.groups).values)
        estimate = Uncertainty([cases], blocks, tested_also_train=True).measured(METRICS["auc"])
        return pd.DataFrame([{"auc": estimate.value, "auc_low": estimate.low, "auc_high": estimate.high}])

    def blocks(self, results: Results) -> Iterator[Table]:
        for model in results.having(self.name):
            noun = model.scenario.data.hold_out
            found = model.rows(self.name).iloc[0]
            score = column("auc").with_interval(found["auc"], found["auc_low"], found["auc_high"], 0)
            note = (
                f"In percent, by cross-validation over people. Each {noun} is set against the rest, and chance is 50."
            )
            title = f"How well the features tell the {noun}{model.scenario.suffix}"
            yield Table(title, ["Model", "AUC"], [["A ridge ELM", score]], [note])


def _auc_among(present: Array, cases: Cases, evaluation: Evaluation) -> Array:
    """The mean AUC of the classes that a site has, each against the rest, and its limits."""
    each = []
    for code in present.tolist():
        scores = group_scores(evaluation, [cases.against_rest(code)], [METRICS["auc"]])
        each.append([scores["auc"], scores["auc_low"], scores["auc_high"]])
    return np.mean(each, axis=0)


def _recognised(dataset: Dataset) -> Cases | None:
    """Each person's held-out scores for their site. None unless two sites have enough people."""
    assert dataset.sites is not None
    sample = Sample.of(dataset)
    people = np.bincount(dataset.sites.codes[np.unique(sample.people, return_index=True)[1]])
    is_large = people[dataset.sites.codes] >= FEWEST_PEOPLE
    sites = renumber(dataset.sites.codes[is_large])
    if not len(sites) or sites.max() == 0:
        return None
    own = sample[is_large].with_columns(np.arange(len(dataset.features)))
    own = replace(own, target=Classes(sites, tuple(map(str, range(sites.max() + 1))))).at_most(_MOST_ROWS, 0)
    held_out = trainer.by_inner_folds(models.build_model({"model": "elm"}), own, 0)
    tested = own[held_out.rows]
    scores: Array = held_out.scores
    recordings = Cases(
        tested.target, scores, tested.target.best_guess(scores), renumber(tested.groups), people=tested.people
    )
    return recordings.as_people()


def sentences(model: ModelResults) -> Iterator[str]:
    groups = model.rows(HeldOut.name)
    if groups.empty:
        return
    noun = model.scenario.data.hold_out
    metric = model.results.lead_metric if model.results.lead_metric in groups else "auc"
    scored = groups.dropna(subset=metric)
    if len(scored):
        worst = scored.iloc[int(np.argmin(METRICS[metric].merit(scored[metric].to_numpy())))]
        figure = score_in_words(dict(worst), metric)
        yield f"Each {noun} was tested on a model of the others. The worst is {worst['group']}, with {figure}."
    if not model.scenario.data.classes and np.isfinite(model.score("spearman")):
        figure = score_in_words(model.summary(), "spearman")
        doubt = "" if model.interval("spearman")[0] > 0 else ", so it is not shown to tell such people apart"
        yield f"Among the people of one {noun}, the model's rank correlation with the truth is {figure}{doubt}."
    for group in groups[groups[metric].isna()].to_dict("records"):
        if "accuracy" in group:
            accuracy = score_in_words(group, "accuracy")
            lacks = f"has no {column(metric).in_sentence}, as it has one class"
            yield f"{group['group']} {lacks}; its accuracy is {accuracy}."
    if len(recognition := model.rows(SiteRecognition.name)):
        figure = score_in_words(dict(recognition.iloc[0]), "auc")
        yield f"The {noun} itself can be told from the features with an AUC of {figure}."
