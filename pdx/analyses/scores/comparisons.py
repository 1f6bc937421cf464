"""Model against model, on the same splits or, between two folders, on the people whom they share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from pdx.analyses.base import EVERY_TASK, Analysis, Section, analysis
from pdx.analyses.formatting import column, difference_text, recovery_text
from pdx.analyses.pairing import Ranking, check_is_named, compared_score, lead_over, method, models_of
from pdx.analyses.scores.shared_people import MAY_BE_STRANGERS, may_be_strangers, on_shared_people
from pdx.analyses.solvers.costs import RULE, cost_table
from pdx.analyses.solvers.problems import by_problem, depends_on_problem, is_set_by_stop
from pdx.errors import InputError, listing
from pdx.render.blocks import Block, Heading, Table, Text, joined, p_value
from pdx.statistics.metrics import METRICS
from pdx.store.results import ModelResults, Results


@analysis
class Comparisons(Analysis):
    """Paired differences between each model and the best one."""

    name = "comparisons"
    section = Section.COMPARISONS
    tasks = EVERY_TASK

    def blocks(self, results: Results) -> list[Block]:
        return comparisons([results])


def comparisons(
    runs: Sequence[Results], metric: str | None = None, against: str | None = None, same_people: bool = False
) -> list[Block]:
    """A table for each set of models that have the same splits, against the best or against the one named."""
    same_splits = defaultdict(list)
    for model in models_of(runs):
        if not model.scenario.shuffled and "comparisons" not in model.results.config.report.hide:
            same_splits[model.scenario.splits_hash, model.scenario.level].append(model)
    groups = []
    doubts = []
    for group in same_splits.values():
        if same_people or not may_be_strangers(group):
            groups.append(_told_apart(group))
            continue
        by_table = defaultdict(list)
        for model in group:
            by_table[model.scenario.data.sha256].append(model)
        groups += map(_told_apart, by_table.values())
        folders = dict.fromkeys(model.results.folder.name for model in group)
        doubts.append(Text(f"{joined(folders)} are not paired: {MAY_BE_STRANGERS}."))
    check_is_named(against, groups)
    if metric and groups and not any(_has(group, metric) for group in groups):
        usual = groups[0][0].results.lead_metric
        raise InputError(f"These results have no {metric}. Use a metric that they have, such as --metric {usual}")

    blocks: list[Block] = []
    for group in groups:
        compared = metric if metric and _has(group, metric) else group[0].results.lead_metric
        if is_set_by_stop(compared, group):
            blocks += _by_cost_instead(group, compared, against)
            continue
        for table in _tables(group, compared, against):
            if metric and compared != metric:
                note = f"These results have no {metric}, so {compared} is compared instead."
                table = replace(table, notes=[note, *table.notes])
            blocks.append(table)
    on_shared = list(on_shared_people(runs[0], runs[1], metric, against, same_people)) if len(runs) == 2 else []
    blocks += on_shared + doubts
    if len(same_splits) > 1 and len(runs) > 1 and not on_shared:
        blocks.append(_unpaired(list(same_splits.values())))
    return [Heading("Model against model"), *blocks] if blocks else []


def _by_cost_instead(group: list[ModelResults], metric: str, against: str | None) -> list[Block]:
    races = [race for race in by_problem([model for model in group if model.config.targets]) if len(race.models) > 1]
    if races:
        return [*(cost_table(race, "gradients", against) for race in races), Text(RULE)]
    why = f"The {column(metric).in_sentence} is set by where each solver was stopped, so it is not compared."
    return [Text(why)] if len(group) > 1 else []


def _told_apart(group: list[ModelResults]) -> list[ModelResults]:
    """Where one model ran on several tables of the same people, each name also says which table."""
    if len({model.name for model in group}) == len(group):
        return group
    return [replace(model, name=model.name + model.scenario.suffix) for model in group]


def _unpaired(groups: list[list[ModelResults]]) -> Text:
    described = []
    for group in groups:
        places = (one.results.folder.name + one.scenario.suffix for one in group)
        described.append(listing(dict.fromkeys(places)))
    return Text(
        f"Each table holds runs whose rows, labels and splits are identical. These {len(groups)} sets differ: "
        f"{'; '.join(described)}. Given just two folders, `pdx compare` looks for the people whom they share."
    )


def _has(group: list[ModelResults], metric: str) -> bool:
    """A recovery problem has no AUC, for example, and nor has a cohort of one class."""
    return not all(np.isnan(compared_score(one, metric)) for one in group)


def _tables(group: list[ModelResults], metric: str, against: str | None) -> Iterator[Table]:
    """An objective is compared only within its own problem."""
    problems = by_problem(group) if depends_on_problem(metric) else []
    if len(problems) > 1:
        for problem in problems:
            for table in _tables(problem.models, metric, against):
                yield replace(table, title=f"{table.title}, {problem.description}")
    elif len(group) > 1:
        yield _against_reference(group, metric, against)


def _against_reference(group: list[ModelResults], metric: str, against: str | None) -> Table:
    ranking = Ranking(sorted(group, key=lambda model: -METRICS[metric].merit(compared_score(model, metric))), against)
    rows = []
    for model in ranking.models:
        score = recovery_text(metric, compared_score(model, metric))
        rows.append([model.name, score, *_difference_cells(model, ranking.reference, metric, ranking.comparisons)])

    scenario = ranking.reference.scenario
    shown = column(metric)
    tables = listing(dict.fromkeys(model.scenario.data_name for model in group))
    title = (
        f"Paired differences in {shown.in_sentence} per {scenario.unit()}{shown.in_units}: "
        f"{tables}, {scenario.split_name}"
    )
    note = f"{method(scenario.results, by_recording=scenario.mixes_people)} for {ranking.comparisons_in_words('best')}."
    if scenario.level != "instance" and len({model.scenario.data.sha256 for model in group}) > 1:
        note += " The tables differ. It is assumed that they hold the same people, as their labels and folds match."
    return Table(title, ["Model", "Score", "Difference", "p"], rows, [note])


def _difference_cells(model: ModelResults, reference: ModelResults, metric: str, comparisons: int) -> list[str]:
    if model is reference:
        return ["reference", ""]
    difference = lead_over(model, reference, metric, comparisons)
    return [difference_text(metric, difference), p_value(difference.p)]


@analysis
class Gain(Analysis):
    """The covariates, the recording conditions and the features, alone and together, on the same folds."""

    name = "gain"
    section = Section.SCORES
    position = 55

    def blocks(self, results: Results) -> Iterator[Table]:
        for scenario in results.scenarios:
            headline = scenario.headline
            if headline is None or scenario.shuffled:
                continue
            covariates = scenario.with_inputs("covariates")[:1] if scenario.data.covariates_of_tested else []
            references = covariates + scenario.with_inputs("conditions")[:1]
            if "opening" in results.config.report.show and results.lead_metric != "auc":
                references += scenario.baselines[:1]  # the opening sentences speak of it
            pairs = [(headline, reference) for reference in references]
            pairs += product(scenario.with_inputs("both"), covariates)
            if pairs:
                yield _gain_table(pairs)


def _gain_table(pairs: list[tuple[ModelResults, ModelResults]]) -> Table:
    """Each model against one that does not use the features."""
    scenario = pairs[0][0].scenario
    metric = scenario.results.lead_metric
    rows = []
    for model, reference in pairs:
        scores = [column(metric).text(one.score(metric)) for one in (model, reference)]
        rows.append(
            [f"{model.name} against {reference.name}", *scores, *_difference_cells(model, reference, metric, 1)]
        )

    kinds = {"covariates": scenario.data.covariates_of_tested, "recording conditions": scenario.data.conditions}
    groups = [f"the {kind} ({joined(names)})" for kind, names in kinds.items() if names]
    note = "Differences are on the same folds, with 95% intervals."
    if groups:
        note += f" The features do not include {joined(groups, last_word='or')}."
    if pairs[-1][0].config.inputs == "both":
        note += " The last difference is the gain from the features."
    shown = column(metric)
    title = f"What the features add: {shown.in_sentence}{shown.in_units}{scenario.suffix}"
    return Table(title, ["Models", "First", "Second", "Difference", "p"], rows, [note])
