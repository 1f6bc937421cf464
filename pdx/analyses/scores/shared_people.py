"""Two result folders with different people or splits, scored again on the people whom both tested."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from pdx.analyses.formatting import CHOSEN_ON_TEST, column, difference_text
from pdx.analyses.pairing import called, models_of
from pdx.core.arrays import Array, renumber
from pdx.core.targets import Classes, Continuous, Target
from pdx.data.roles.people import id_key
from pdx.errors import listing
from pdx.render.blocks import UNDEFINED, Block, Table, Text, counted, p_value
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import FEWEST_PEOPLE, Blocks, Estimate, Uncertainty
from pdx.statistics.metrics import METRICS, Metric
from pdx.statistics.significance import paired_difference
from pdx.store.results import ModelResults, Results, ScenarioResults

MAY_BE_STRANGERS = (
    "their labels follow the order of the ids, so they would also agree in two unrelated studies that count "
    "alike. If an id names the same person in both, add --same-people"
)
_LONGEST_PATTERN = 8
_FEWEST_SURPRISES = 5


class CannotPair(Exception):
    """Its text says why."""


def on_shared_people(
    first: Results, second: Results, metric: str | None, against: str | None, same_people: bool
) -> Iterator[Block]:
    """A table, or the reason why there is none, for the scenarios that have no like in the other folder."""
    # The pairs of a person's states are not in predictions.csv.
    metric = metric or ("auc" if first.lead_metric == "paired_auc" else first.lead_metric)
    for own, other in product(_unmatched(first, second), _unmatched(second, first)):
        try:
            yield _table(own, other, METRICS[metric], against, same_people)
        except CannotPair as reason:
            yield Text(f"{_place(own)} and {_place(other)} are not paired on shared people: {reason}.")


def _unmatched(run: Results, other: Results) -> list[ScenarioResults]:
    if "comparisons" in run.config.report.hide or run.task == "recovery":
        return []
    matched = {(scenario.splits_hash, scenario.level) for scenario in other.scenarios}
    return [one for one in run.scenarios if not one.shuffled and (one.splits_hash, one.level) not in matched]


def _place(scenario: ScenarioResults) -> str:
    return scenario.results.folder.name + scenario.suffix


def _table(
    first: ScenarioResults, second: ScenarioResults, metric: Metric, against: str | None, same_people: bool
) -> Table:
    _check_can_pair(first, second, metric)
    # All the models of a scenario were tested on the same rows.
    first_tested = _tested(first.models[0])
    second_tested = _tested(second.models[0])
    shared = _shared_labels(first_tested, second_tested)
    if not same_people and first.data.sha256 != second.data.sha256 and _follows_the_ids(shared):
        raise CannotPair(MAY_BE_STRANGERS)

    shown = column(metric.name)
    pairs = _pairs(first, second, against)
    rows = []
    for pair in pairs:
        own, rival = (_estimate(model, shared, metric) for model in pair)
        difference = paired_difference(own, rival, len(pairs))
        names = " against ".join(model.name for model in pair)
        scores = [shown.text(own.value), shown.text(rival.value)]
        rows.append([names, *scores, difference_text(metric.name, difference), p_value(difference.p)])

    notes = [
        _left_out(first, first_tested, shared),
        _left_out(second, second_tested, shared),
        "Each model was trained on its own folder's people, so a difference may come from those as well as from the "
        "features. Intervals (95%) and p-values allow for how alike the errors are on the shared people, and have "
        f"Bonferroni's correction for {counted(len(pairs), 'comparison')}.",
    ]
    if any(row[-1] == UNDEFINED for row in rows):
        notes.append(f"There is no interval where a score rests on fewer than {FEWEST_PEOPLE} people, or is undefined.")
    if any(model.is_optimistic for pair in pairs for model in pair):
        notes.append(CHOSEN_ON_TEST)
    title = (
        f"Paired differences in {shown.in_sentence}{shown.in_units}: "
        f"the {shared['person'].nunique():,} people that {_place(first)} and {_place(second)} share"
    )
    return Table(title, ["Models", "First", "Second", "Difference", "p"], rows, [note for note in notes if note])


def _check_can_pair(first: ScenarioResults, second: ScenarioResults, metric: Metric) -> None:
    for scenario in (first, second):
        if not scenario.data.people:
            raise CannotPair(f"the rows of {_place(scenario)} are not known people")
        if scenario.level != "person":
            raise CannotPair(f"{_place(scenario)} is split by recording")
        if not (scenario.results.folder / "predictions.csv").is_file():
            raise CannotPair(f"{scenario.results.folder} has no predictions.csv. Running its config.yaml writes it")
    if first.data.classes != second.data.classes:
        labels = [listing(scenario.data.classes) or "numbers" for scenario in (first, second)]
        raise CannotPair(f"their labels, or the positive class, differ ({labels[0]} against {labels[1]})")
    if metric.needs or metric.task != first.results.task:
        raise CannotPair(f"{metric.name} cannot be computed from their predictions.csv")


def _pairs(first: ScenarioResults, second: ScenarioResults, against: str | None) -> list[tuple[ModelResults, ...]]:
    """Each model against its namesake, or the other folder's against the one named. No score has a part in this."""
    models = models_of([first.results, second.results])
    with_features = [model for model in models if model.config.inputs in ("features", "both")]
    learners = [model for model in with_features if not model.facts.is_baseline]
    own = [model for model in learners if model.scenario is first]
    others = [model for model in learners if model.scenario is second]
    if not own or not others:
        raise CannotPair("one of them has no model that uses the features")
    if reference := called(against, own + others):
        return [(model, reference) for model in (others if reference in own else own)]
    every_pair: list[tuple[ModelResults, ...]] = list(product(own, others))
    return [pair for pair in every_pair if pair[0].config.name == pair[1].config.name] or every_pair


def _tested(model: ModelResults) -> pd.DataFrame:
    """Its predictions, with each `person` and `truth` written so that they compare between folders."""
    rows = model.rows("predictions")
    people = {subject: id_key(subject) for subject in rows["subject"].unique()}
    # A number may have passed through single precision in one of the tables.
    truth = rows["label"] if model.scenario.data.classes else rows["label"].astype(np.float32)
    return rows.assign(person=rows["subject"].map(people), truth=truth)


def _shared_labels(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Each person and truth that both have. Someone with several states or visits may have more in one of them."""
    keys = ["person", "truth"]
    shared = first[keys].drop_duplicates().merge(second[keys].drop_duplicates())
    in_both = first[first["person"].isin(second["person"])]
    people = in_both["person"].nunique()
    disagreeing = in_both.loc[~in_both["person"].isin(shared["person"]), "subject"].unique()
    if len(disagreeing):
        raise CannotPair(
            f"the labels disagree for {len(disagreeing):,} of the {counted(people, 'id')} in both "
            f"({listing(disagreeing, 5)}), so these may be different people"
        )
    if people < FEWEST_PEOPLE:
        raise CannotPair(f"they share {counted(people, 'tested id')}, and an interval needs {FEWEST_PEOPLE}")
    return shared


def may_be_strangers(models: list[ModelResults]) -> bool:
    """For models with identical ids, labels and folds: whether those of other folders may be of other people."""
    if models[0].scenario.level != "person":
        return False
    folders = {model.results.folder for model in models}
    tables = {model.scenario.data.sha256 for model in models}
    if len(folders) == 1 or len(tables) == 1 or _share_a_measure({model.results for model in models}):
        return False
    for model in models:
        if "predictions" in model.results.manifest.tables:  # a digest has none
            return _follows_the_ids(_tested(model)[["person", "truth"]].drop_duplicates())
    return True


def _share_a_measure(runs: set[Results]) -> bool:
    """Whether some feature has the very same effect in all, which it would not have in other people."""
    if not all("effects" in run.manifest.tables for run in runs):
        return False
    effects = [run.table("effects")[["feature", "effect"]].dropna().query("effect != 0").round(10) for run in runs]
    return bool(set.intersection(*(set(own.itertuples(index=False, name=None)) for own in effects)))


def _follows_the_ids(shared: pd.DataFrame) -> bool:
    """Whether nearly every label repeats an earlier id's, as when the controls come first, or alternate with patients.

    Otherwise two studies would hardly have the same labels by chance.
    """
    by_id = shared.sort_values("truth").groupby("person")["truth"].agg(tuple)
    labels = pd.factorize(by_id)[0]
    surprises = [np.count_nonzero(labels[step:] != labels[:-step]) for step in range(1, _LONGEST_PATTERN + 1)]
    return bool(min(surprises) < _FEWEST_SURPRISES)


def _left_out(scenario: ScenarioResults, tested: pd.DataFrame, shared: pd.DataFrame) -> str:
    """Empty where it loses nothing."""
    rows = tested.drop_duplicates(["person", "truth"]).sort_values("person").merge(shared, how="left", indicator=True)
    lost = rows[rows["_merge"] == "left_only"]
    is_shared = lost["person"].isin(shared["person"])
    people = lost.loc[~is_shared, "subject"].unique()
    in_part = lost.loc[is_shared, "subject"].unique()
    sentences = []
    if len(people):
        sentences.append(f"Left out, as only {_place(scenario)} tested them ({len(people):,}): {listing(people)}.")
    if len(in_part):
        sentences.append(f"Of {listing(in_part)}, the labels that only {_place(scenario)} has are left out.")
    return " ".join(sentences)


def _estimate(model: ModelResults, shared: pd.DataFrame, metric: Metric) -> Estimate:
    classes = tuple(model.scenario.data.classes)
    tested = _tested(model)
    if model.scenario.data.hold_out:
        tested = tested.assign(site=tested["fold"])
    # The file lacks some of what a run knew, such as each fit's own threshold. Then the run's score comes out wrong.
    whole = pd.Series([metric(cases) for cases in _repeats(tested, classes)]).mean()
    if not np.isclose(whole, model.score(metric.name), equal_nan=True):
        raise CannotPair(f"predictions.csv alone does not give the {metric.name} of {model.name}")
    return estimate_from(tested.merge(shared), classes, metric, tested_also_train=model.scenario.data.cohort is None)


def estimate_from(rows: pd.DataFrame, classes: tuple[str, ...], metric: Metric, *, tested_also_train: bool) -> Estimate:
    """A score per person from rows of predictions. Its influences line up with those of any rows of the same cases."""
    cases = rows.drop_duplicates(["person", "label"])
    of_people = _target(cases, classes).pooled(_person_codes(cases))
    blocks = Blocks.of(of_people.fixed_strata())
    repeats = _repeats(rows, classes)
    if not repeats:
        return Estimate.certain(np.nan, len(blocks))
    return Uncertainty(repeats, blocks, tested_also_train=tested_also_train).measured(metric)


def _repeats(rows: pd.DataFrame, classes: tuple[str, ...]) -> list[Cases]:
    """The cases per person of each repeat, or of none if a fit diverged in any."""
    score_columns = [f"score_{name}" for name in classes] if len(classes) > 2 else ["score"]
    repeats = []
    for _, own in rows.assign(code=_person_codes(rows)).groupby("repeat"):
        target = _target(own, classes)
        scores = own[score_columns].to_numpy(float)
        folds = renumber(own["fold"].to_numpy())
        recordings = Cases(target, scores, target.best_guess(scores), own["code"].to_numpy(), folds=folds)
        if "weight" in own:
            recordings = replace(recordings, weights=own["weight"].to_numpy(float))
        if "site" in own:
            recordings = replace(recordings, sites=folds)
        repeats.append(recordings.as_people())
    return repeats if all(cases.is_scored for cases in repeats) else []


def _person_codes(rows: pd.DataFrame) -> Array:
    return pd.factorize(rows["person"], sort=True)[0]


def _target(rows: pd.DataFrame, classes: tuple[str, ...]) -> Target:
    if classes:
        return Classes(pd.Index(classes).get_indexer(pd.Index(rows["label"])), classes)
    return Continuous(rows["label"].to_numpy(float))
