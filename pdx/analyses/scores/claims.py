"""A config's claims, each with its verdict and the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import nan

from pdx.analyses.base import EVERY_TASK, Analysis, Section, analysis
from pdx.analyses.formatting import TIME, column, difference_text
from pdx.analyses.pairing import lead_over, lead_over_figure, method
from pdx.analyses.solvers import costs
from pdx.analyses.solvers.costs import CostRatio, budget_of, deciding_target, ratio_text, target_in_words
from pdx.analyses.solvers.problems import by_problem, depends_on_problem, have_other_starts, is_exact, is_set_by_stop
from pdx.config.schema import Claim
from pdx.optim.costs import COSTS
from pdx.render.blocks import Table, Tone, joined
from pdx.statistics.metrics import METRICS
from pdx.statistics.significance import Difference
from pdx.store.results import ModelResults, Results

HOLDS = "holds"
CONTRADICTED = "contradicted"
NOT_SHOWN = "not shown"
TONES: dict[str, Tone] = {HOLDS: "good", NOT_SHOWN: "doubtful", CONTRADICTED: "bad"}
_RULE = (
    "A claim holds if its 95% interval is on its side, is contradicted if that is wholly against it, and is "
    "otherwise not shown."
)


@analysis
class Claims(Analysis):
    """A verdict on each of the config's `claims`."""

    name = "claims"
    section = Section.VERDICTS
    position = 10
    tasks = EVERY_TASK
    in_terminal = True

    def blocks(self, results: Results) -> Iterator[Table]:
        return claims_tables([results])


@dataclass(frozen=True)
class Judgement:
    claim: str
    source: str | None
    model: str
    verdict: str
    evidence: str


@dataclass(frozen=True)
class ClaimOutcome:
    """Of a claim against one rival or figure."""

    verdict: str
    evidence: str


def judgements(results: Results) -> list[Judgement]:
    judged = []
    for scenario in results.scenarios:
        if scenario.shuffled:
            continue
        by_name = {model.name: model for model in scenario.models}
        for claim in results.config.claims:
            judged += _judge(claim, _outcomes(claim, by_name), scenario.suffix + _caveat(claim, by_name))
    return judged


def _caveat(claim: Claim, by_name: dict[str, ModelResults]) -> str:
    is_optimistic = any(by_name[name].is_optimistic for name in [claim.model, *claim.beats])
    return " (Optimistic: the test rows chose a model.)" if is_optimistic else ""


def _judge(claim: Claim, outcomes: list[ClaimOutcome], suffix: str) -> list[Judgement]:
    """One judgement, or one for each rival where their verdicts differ."""
    if len({outcome.verdict for outcome in outcomes}) == 1:
        text = "; ".join(outcome.evidence for outcome in outcomes)
        return [Judgement(claim.text + suffix, claim.source, claim.model, outcomes[0].verdict, f"{text}.")]
    return [
        Judgement(
            f"{claim.text} Against {rival}{suffix}:", claim.source, claim.model, outcome.verdict, f"{outcome.evidence}."
        )
        for rival, outcome in zip(claim.beats, outcomes, strict=True)
    ]


def claims_tables(runs: Sequence[Results]) -> Iterator[Table]:
    """What the papers claim stands apart from what we asked ourselves."""
    judged = [one for run in runs for one in judgements(run)]
    notes = _notes(runs)
    of_papers = [[one.claim, one.source, one.model, one.verdict, one.evidence] for one in judged if one.source]
    own = [[one.claim, one.verdict, one.evidence] for one in judged if not one.source]
    if of_papers:
        columns = ["Claim", "Where", "Our model", "Verdict", "Evidence"]
        yield Table("Published claims", columns, of_papers, [] if own else notes, prose=range(5), tones=TONES)
    if own:
        yield Table("Our own questions", ["Statement", "Verdict", "Evidence"], own, notes, prose=range(3), tones=TONES)


def _notes(runs: Sequence[Results]) -> list[str]:
    """The rules by which these runs' claims were judged."""
    of_scores = [run for run in runs if any(claim.by not in COSTS for claim in run.config.claims)]
    by_recording = any(scenario.mixes_people for run in of_scores for scenario in run.scenarios)
    methods = dict.fromkeys(method(run, by_recording=by_recording) for run in of_scores)
    sentences = [f"{text} within each claim." for text in methods or ["Intervals have Bonferroni's correction"]]
    notes = [" ".join([_RULE, *sentences])]
    if any(claim.by in COSTS for run in runs for claim in run.config.claims):
        notes.append(costs.RULE)
    return notes


def _outcomes(claim: Claim, by_name: dict[str, ModelResults]) -> list[ClaimOutcome]:
    own = by_name[claim.model]
    if claim.exceeds is not None:
        return [_exceeds(own, claim.by, claim.exceeds)]
    if claim.overfits_by_less_than is not None:
        return [_fits_alike(own, claim.overfits_by_less_than / 100)]
    return [_beats(own, by_name[name], claim.by, len(claim.beats)) for name in claim.beats]


def _verdict(difference: Difference, *, should_be_positive: bool = True) -> str:
    if difference.low > 0:
        return HOLDS if should_be_positive else CONTRADICTED
    if difference.high < 0:
        return CONTRADICTED if should_be_positive else HOLDS
    return NOT_SHOWN


def _exceeds(own: ModelResults, metric: str, shown_figure: float) -> ClaimOutcome:
    shown = column(metric)
    figure = shown_figure / shown.scale
    excess = lead_over_figure(own, figure, metric)
    mean = shown.with_interval(figure + excess.mean, figure + excess.low, figure + excess.high)
    return ClaimOutcome(_verdict(excess), f"Mean {shown.in_sentence} {mean}")


def _fits_alike(own: ModelResults, margin: float) -> ClaimOutcome:
    """Per recording, as the training accuracy is. That varies so little that it is taken as known."""
    training = own.score("train_accuracy")
    if own.scenario.level == "person":
        low, high = own.interval("accuracy", "recording")
        excess = Difference(own.score("accuracy", "recording") - training, low - training, high - training, nan)
    else:
        excess = lead_over_figure(own, training, "accuracy")
    shown = column("accuracy")
    fall = shown.with_interval(-excess.mean, -excess.high, -excess.low)
    verdict = _verdict(Difference(excess.mean + margin, excess.low + margin, excess.high + margin, nan))
    evidence = f"Accuracy falls from {shown.text(training)} in training by {fall} points; {100 * margin:g} are allowed"
    return ClaimOutcome(verdict, evidence)


def _beats(own: ModelResults, rival: ModelResults, by: str, comparisons: int) -> ClaimOutcome:
    problems = by_problem([own, rival]) if depends_on_problem(by) else []
    if len(problems) > 1:
        descriptions = "; against ".join(problem.description for problem in problems)
        return ClaimOutcome(NOT_SHOWN, f"it and {rival.name} solve different problems ({descriptions})")
    if by in COSTS:
        return _cheaper(own, rival, by, comparisons)
    if is_set_by_stop(by, [own, rival]):
        why = f"the {column(by).in_sentence} is set by where each solver was stopped, so compare by gradients"
        return ClaimOutcome(NOT_SHOWN, why)

    if diverged := [model.name for model in (own, rival) if model.score("unscored")]:
        return ClaimOutcome(NOT_SHOWN, f"{joined(diverged)} diverged")

    shown = column(by)
    difference = lead_over(own, rival, by, comparisons)
    units = "points of" if shown.is_percent else "in"
    text = f"{difference_text(by, difference)} {units} {shown.in_sentence} over {rival.name}"
    return ClaimOutcome(_verdict(difference, should_be_positive=METRICS[by].higher_is_better), text)


def _cheaper(own: ModelResults, rival: ModelResults, cost: str, comparisons: int) -> ClaimOutcome:
    spent = column(cost).in_sentence
    if cost != TIME and (is_exact(own) or is_exact(rival)):
        why = f"the exact solver's linear solves are not among its {spent}, so compare by seconds"
        return ClaimOutcome(NOT_SHOWN, why)
    target = deciding_target([own, rival])
    if target is None:
        return ClaimOutcome(NOT_SHOWN, f"it and {rival.name} share no target")
    ratio = CostRatio(own, rival, target, cost)
    if not ratio.is_reached:
        return ClaimOutcome(NOT_SHOWN, f"neither it nor {rival.name} ever reaches {target_in_words(own, target)}")
    if ratio.spends_none:
        return ClaimOutcome(NOT_SHOWN, f"{ratio.spends_none.name} takes no {spent}, so compare by another cost")

    tuned = [model.name for model in (own, rival) if budget_of(model)]
    remarks = [f"only {tuned[0]} was tuned by cost"] if len(tuned) == 1 else []
    if have_other_starts([own, rival]):
        remarks.append("they have different starts")
    loser = ratio.outright_loser
    if loser is not None:
        verdict = HOLDS if loser is rival else CONTRADICTED
        return ClaimOutcome(verdict, "; ".join([ratio.outright_in_words(loser), *remarks]))
    log_ratio = ratio.log_ratio(comparisons)
    kind = "geometric mean" if len(own.rows("fits")) > 1 else "one fit gives no interval, so raise `repeats`"
    remarks = [kind, *ratio.misses(), *remarks]
    goal = target_in_words(own, target)
    text = f"{ratio_text(log_ratio)} times the {spent} of {rival.name} to reach {goal} ({'; '.join(remarks)})"
    return ClaimOutcome(_verdict(log_ratio, should_be_positive=False), text)
