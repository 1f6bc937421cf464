"""The first sentences of a report: any bad news, how well, how sure, and what else could explain it.

They are about the headline model, which is fixed before any result. Each figure stands in a table of the report too,
and a claim is made only where every test of it in the report agrees.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from pdx.analyses.base import Analysis, Section, analysis
from pdx.analyses.explain import fusing, held_out
from pdx.analyses.explain.adjustment import has_worked
from pdx.analyses.explain.subgroups import shown_metrics
from pdx.analyses.formatting import column, score_in_words
from pdx.analyses.pairing import lead_over
from pdx.analyses.prose.models import threshold_in_words
from pdx.analyses.scores import classes
from pdx.analyses.scores.permutations import against_shuffles
from pdx.analyses.scores.regression import follows_change
from pdx.config.schema import Inputs
from pdx.data.roles.covariates import kind_of_name
from pdx.render.blocks import Text, joined, p_value
from pdx.statistics.binomial import ALPHA, Z
from pdx.statistics.metrics import METRICS
from pdx.statistics.significance import Difference
from pdx.store.results import ModelResults, Results

_CHANCE = 0.5
_MOST_COVARIATES_NAMED = 5
_MANY_UNMEASURED = 0.2
_FEW_MISSING = 0.05
"""With a covariate missing for a larger share of the people, a gain over the covariates may still be its effect."""
_OF_A_GAIN = {1: "they add information", 0: "they are not shown to add anything", -1: "they make it worse"}
_OF_A_DIFFERENCE = {1: "does better", 0: "is not shown to do better", -1: "does worse"}


@analysis
class Opening(Analysis):
    """A few plain sentences: how well, how sure, and whether identity or a covariate explains it."""

    name = "opening"
    section = Section.SCORES
    position = 0
    optional = True

    def blocks(self, results: Results) -> Iterator[Text]:
        real = [scenario for scenario in results.scenarios if not scenario.shuffled]
        model = min(real, key=lambda scenario: scenario.mixes_people).headline if real else None
        if model is None:
            return
        findings = Findings(model)
        if np.isnan(model.score(findings.metric)):
            yield Text(f"{model.name} has no {findings.shown.in_sentence}; the tables and notices say more.")
            return
        paragraphs = [
            [*findings.bad_news()],
            [*findings.score(), *findings.change(), *findings.identity(), *findings.shuffles()],
            [*classes.sentences(model), *fusing.sentences(model), *held_out.sentences(model)],
            [*findings.kept(), *findings.covariates(), *findings.adjusted(), *findings.subgroup_gap()],
            [*findings.conditions()],
            [*findings.operating_point()],
        ]
        yield from (Text(" ".join(sentences)) for sentences in paragraphs if sentences)


class Findings:
    """Each method gives the sentences on one question, or none where the run does not answer it."""

    def __init__(self, model: ModelResults) -> None:
        self.model = model
        self.name = model.name
        self.summary = model.summary()
        self.scenario = model.scenario
        self.data = model.scenario.data
        self.results = model.results
        self.metric = model.results.lead_metric
        self.shown = column(self.metric)
        self.covariate_names = joined(self.data.covariates_of_tested, _MOST_COVARIATES_NAMED)

    def bad_news(self) -> Iterator[str]:
        """What no reader should miss behind a good-looking score."""
        for label, (lost, size) in self.data.unmeasured_by_class.items():
            if lost >= _MANY_UNMEASURED * size:
                yield f"In class {label}, {lost:,} of {size:,} recordings could not be measured or scored."
        if self.model.interval("auc")[1] < _CHANCE:
            cause = "swapped labels or, as in a matched study, features that only carry a covariate"
            yield f"The AUC of {self.name} is clearly below chance. That can come from {cause}."
        if len(self.data.classes) == 2:
            for rate, label in zip(("specificity", "sensitivity"), self.data.classes, strict=True):
                if self.model.interval(rate)[1] < _CHANCE:
                    figure = score_in_words(self.summary, rate)
                    yield f"Most of class {label} is called wrongly: the {rate} is {figure}."

    def score(self) -> Iterator[str]:
        tested = "On held-out rows"
        if self.data.cohort:
            tested = "On the outside cohort"
        elif self.scenario.level == "person" and not self.model.is_optimistic:
            tested = "On people it had never heard"
        figure = score_in_words(self.summary, self.metric, "95% interval ")
        unit = self.scenario.unit()
        yield f"{tested}{self.scenario.suffix}, the {self.shown.in_sentence} of {self.name} is {figure} per {unit}."

        if self.model.is_optimistic:
            yield "It was chosen by the test rows, so this is optimistic."
        elif self.metric in ("auc", "paired_auc") and np.isfinite(self.summary[f"{self.metric}_low"]):
            # With covariates, the shuffles ask more than whether it beats chance.
            is_borne_out = self.data.covariates_of_people or self._passes_shuffles()
            is_better = self.summary[f"{self.metric}_low"] > _CHANCE and is_borne_out
            yield f"That is {'' if is_better else 'not shown to be '}better than chance, which is 50%."
        elif self.scenario.baselines:
            baseline = self.scenario.baselines[0]
            value = self.shown.text(baseline.score(self.metric))
            yield f"The baseline {baseline.name}, which uses no features, gets {value}."
            yield from self._against(baseline, needs_shuffles=not self.data.covariates_of_people)
        elif self.data.task == "regression" and np.isfinite(self.model.score("r2")):
            yield f"Its R² is {score_in_words(self.summary, 'r2')}, where giving everyone the mean would get 0."

    def change(self) -> Iterator[str]:
        if self.metric == "paired_auc":
            yield "The paired AUC is how often a person's own states are put in the right order."
            yield f"Across people, the AUC is {score_in_words(self.summary, 'auc')}."
        elif "paired_auc" in self.results.config.report.columns:
            yield f"Among those with several states, the paired AUC is {score_in_words(self.summary, 'paired_auc')}."
        if follows_change(self.model):
            between = score_in_words(self.summary, "spearman")
            within = score_in_words(self.model.summary("recording"), "within_correlation")
            yield f"Its correlation with the truth is {between} between people, and {within} within a person."

    def identity(self) -> Iterator[str]:
        if file := self.results.manifest.model_files.get(self.model.config.name):
            table = "" if file.is_another_table else ", or even whether this is the table that trained it"
            yield "It was scored as it had been saved."
            yield f"A model file names nobody, so pdx cannot tell whether it had heard some of these people{table}."
        elif self.scenario.mixes_people:
            yield "The same people were on both sides of the split, so recognising them may explain all of this."
        elif not self.data.people:
            yield "Each row was taken as a different person; if some are not, recognising people may explain this."
        elif not self.data.cohort:
            yield "Nobody was on both sides of a split, so recognising people has not raised the score."
            for other in self.results.models:
                scenario = other.scenario
                is_same = other.config is self.model.config and scenario.data is self.data
                if is_same and scenario.mixes_people and not scenario.shuffled:
                    value = self.shown.text(other.score(self.metric))
                    yield f"Split by recording, it would seem to be {value} per recording."
                    return

    def shuffles(self) -> Iterator[str]:
        if self.model.rows("permutations").empty:
            return
        p = against_shuffles(self.model, self.metric).p
        if np.isfinite(p):
            names = joined(self.data.covariates_of_people, _MOST_COVARIATES_NAMED)
            among = f" among people alike in {names}" if names else ""
            yield f"Against labels shuffled{among}, p is {p_value(p)}."

    def kept(self) -> Iterator[str]:
        if names := self._kept_names():
            yield f"The features include {names}, which may itself explain the score."

    def covariates(self) -> Iterator[str]:
        if self._has_one_class():
            yield "All those tested are of one class, so this does not show that the classes can be told apart."
            return
        names = self.covariate_names
        lacking = [name for name in self.data.covariates_of_people if name not in self.data.covariates_of_tested]
        if lacking:
            unknown = joined(lacking, _MOST_COVARIATES_NAMED)
            yield f"The cohort lacks {unknown}, so this run cannot say whether that explains the score."
        elif not names and not self._kept_names() and self.metric != "paired_auc":
            yield "No covariates were studied, so this run cannot say whether age or sex explains the score."
        if not names:
            return
        alone = self._with_inputs("covariates")
        if alone is None or np.isnan(alone.score(self.metric)):
            return
        figure = score_in_words(alone.summary(), self.metric)
        yield f"From {names} alone, the {self.shown.in_sentence} is {figure}."

        both = self._with_inputs("both")
        gain = self._difference(both, alone) if both else None
        if both is None or gain is None:
            return
        direction = self._direction(gain)
        conclusion = f"so {_OF_A_GAIN[direction]}"
        if direction == 1 and (doubt := self._doubt_about_gain(both)):
            conclusion = f"but {doubt}"
        yield f"Adding the features changes that by {self._change(gain)}, {conclusion}."

    def _doubt_about_gain(self, both: ModelResults) -> str | None:
        gaps = self.data.covariate_gaps
        name = max(gaps, key=lambda name: gaps[name], default=None)
        if name is not None and gaps[name] > _FEW_MISSING:
            share = "all" if gaps[name] == 1 else f"{gaps[name]:.0%}"
            return f"{name} is missing for {share} of those tested, so the gain may be its effect"
        if self.metric == "auc" and not both.score("auc_low") > _CHANCE:
            return "the two together are not shown to be better than chance"
        return self._doubt_about_adjustment()

    def _doubt_about_adjustment(self) -> str | None:
        if self.data.covariates_of_tested != self.data.covariates_of_people:
            return "that leaves out what the cohort lacks"
        if not has_worked(self.model):
            return "the adjustment for the covariates is not shown to have worked, so they may still explain it"
        if not self._passes_shuffles():
            return "the shuffled labels do not bear that out"
        return None

    def conditions(self) -> Iterator[str]:
        alone = self._with_inputs("conditions")
        if alone is None or np.isnan(alone.score(self.metric)):
            return
        names = joined(self.data.conditions)
        figure = score_in_words(alone.summary(), self.metric)
        yield f"From the recording conditions alone ({names}), the {self.shown.in_sentence} is {figure}."
        yield from self._against(alone, needs_shuffles=False)

    def adjusted(self) -> Iterator[str]:
        names = self.covariate_names
        if not names or self.data.task != "classification" or self._has_one_class() or self.metric == "paired_auc":
            return
        if np.isnan(self.model.score("adjusted_auc")):
            yield f"Too few people of different classes are alike in {names} to adjust the AUC for that."
            return
        verdict = ""
        if self.summary["adjusted_auc_low"] > _CHANCE:
            doubt = self._doubt_about_adjustment()
            if doubt:
                verdict = f", but {doubt}"
            elif not self._kept_names():
                verdict = ", so the covariates do not explain all of the score"
        elif self.summary["auc_low"] > _CHANCE:
            verdict = ", so the covariates may explain the score"
        figure = score_in_words(self.summary, "adjusted_auc")
        if any(0 < share < 1 for share in self.data.covariate_gaps.values()):
            names += ", leaving out those with a missing value"
        yield f"Among people alike in {names}, the AUC of {self.name} is {figure}{verdict}."

    def subgroup_gap(self) -> Iterator[str]:
        """The gap that is largest for its uncertainty, if chance cannot explain it among all those looked at."""
        if self.model.rows("subgroups").empty:
            return
        gaps = []
        for covariate, groups in self.model.rows("subgroups").groupby("covariate", sort=False):
            for metric in shown_metrics(self.data):
                known = groups.dropna(subset=[metric, f"{metric}_low", f"{metric}_high"])
                for lower, upper in combinations(known.sort_values(metric).to_dict("records"), 2):
                    margin = np.hypot(upper[metric] - upper[f"{metric}_low"], lower[f"{metric}_high"] - lower[metric])
                    z = Z * (upper[metric] - lower[metric]) / margin if margin > 0 else 0
                    gaps.append((z, covariate, metric, upper, lower))
        if not gaps:
            return
        z, covariate, metric, upper, lower = max(gaps, key=lambda gap: gap[0])
        if 2 * ndtr(-z) * len(gaps) <= ALPHA:
            yield (
                f"The {column(metric).in_sentence} differs between subgroups by more than chance would give: "
                f"{score_in_words(upper, metric)} where {covariate} is {upper['group']}, and "
                f"{score_in_words(lower, metric)} where it is {lower['group']}."
            )

    def operating_point(self) -> Iterator[str]:
        threshold = self.model.config.threshold
        prevalence = self.results.config.report.prevalence
        if len(self.data.classes) != 2 or (threshold is None and prevalence is None):
            return
        rule = "At the default threshold" if threshold is None else f"At {threshold_in_words(threshold)}"
        sensitivity = score_in_words(self.summary, "sensitivity")
        specificity = score_in_words(self.summary, "specificity")
        yield f"{rule}, the tested sensitivity is {sensitivity} and the specificity {specificity}."
        if prevalence and np.isfinite(self.model.score("ppv_at_prevalence")):
            yield (
                f"At a prevalence of {100 * prevalence:g}%, the positive predictive value would be "
                f"{score_in_words(self.summary, 'ppv_at_prevalence')}, and the negative one "
                f"{score_in_words(self.summary, 'npv_at_prevalence')}."
            )

    def _has_one_class(self) -> bool:
        return bool(self.data.classes and self.data.cohort and np.count_nonzero(self.data.cohort.rows) == 1)

    def _kept_names(self) -> str:
        """The usual covariates, such as age, that are among the features."""
        features = self.data.feature_names
        return joined([name for name in features if kind_of_name(name) != "other"], _MOST_COVARIATES_NAMED)

    def _with_inputs(self, inputs: Inputs) -> ModelResults | None:
        return next(iter(self.scenario.with_inputs(inputs)), None)

    def _passes_shuffles(self) -> bool:
        """True also where there were no shuffles, or too few to give a small p-value."""
        if self.model.rows("permutations").empty or ALPHA * (self.results.config.permutations + 1) < 1:
            return True
        return against_shuffles(self.model, self.metric).p <= ALPHA

    def _against(self, reference: ModelResults, *, needs_shuffles: bool) -> Iterator[str]:
        difference = self._difference(self.model, reference)
        if difference is None:
            return
        direction = self._direction(difference)
        if direction == 1 and needs_shuffles and not self._passes_shuffles():
            direction = 0
        yield f"Against that, {self.name} {_OF_A_DIFFERENCE[direction]}: the difference is {self._change(difference)}."

    def _difference(self, model: ModelResults, against: ModelResults) -> Difference | None:
        """As the table of gains has it. None without an interval."""
        if self.scenario.mixes_people or self.results.estimates is None:
            return None
        difference = lead_over(model, against, self.metric)
        return None if np.isnan(difference.low) else difference

    def _change(self, difference: Difference) -> str:
        text = self.shown.text
        unit = " points" if self.shown.is_percent else ""
        sign = "+" if difference.mean > 0 else ""
        return f"{sign}{text(difference.mean)}{unit} ({text(difference.low)} to {text(difference.high)})"

    def _direction(self, difference: Difference) -> int:
        """1 where its whole interval is on the better side, −1 on the worse, and 0 on both."""
        better = 1 if METRICS[self.metric].higher_is_better else -1
        if difference.low > 0:
            return better
        return -better if difference.high < 0 else 0
