"""`python -m bench.gain`: how well pdx tells whether the voice adds to age and sex.

Each trial draws a table, and cross-validates pdx's own `covariates` model and its second stage on it. The true gain is
the mean on new people. "Usual" is the paired test as it would be if it did not know that one model holds the other.
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed

from pdx import models
from pdx.core.arrays import stream
from pdx.core.covariates import Covariates
from pdx.core.targets import Classes, Continuous
from pdx.models import trainer
from pdx.models.sample import Sample
from pdx.models.second_stage import with_covariates
from pdx.statistics.cases import Cases
from pdx.statistics.intervals import Blocks, Nesting, Uncertainty
from pdx.statistics.metrics import metrics_for
from pdx.statistics.significance import paired_difference
from pdx.statistics.splits import Split

FEATURES = 12
NEW_PEOPLE = 1000
VOICE_MODELS = {"classification": {"model": "tuned_logistic", "C": 0.03}, "regression": {"model": "tuned_ridge"}}


class Scenario(NamedTuple):
    sizes: tuple[int, ...]
    """The people of each class. One number means a continuous label."""
    age: float
    """The distance between neighbouring classes, or the slope of a continuous label, in standard deviations."""
    voice: float
    """The same, of what the voice says beside age."""
    ageing: float
    """How far a standard deviation of age moves the voice."""
    folds: int = 5
    repeats: int = 1


SCENARIOS = [
    Scenario((64, 188), age=0.9, voice=0.82, ageing=0, repeats=10),
    Scenario((64, 188), age=0.9, voice=0, ageing=1.5),
    Scenario((126, 126), age=0.25, voice=0, ageing=1.5, repeats=4),
    Scenario((40, 40), age=0, voice=0, ageing=0, repeats=2),
    Scenario((12, 24), age=0.6, voice=0, ageing=3),
    Scenario((200, 200), age=0.5, voice=0, ageing=0, folds=2),
    Scenario((30, 30, 30), age=0.4, voice=0, ageing=1.5, folds=3),
    Scenario((252,), age=0.5, voice=0.38, ageing=0, repeats=2),
    Scenario((252,), age=0.12, voice=0, ageing=1.5),
    Scenario((50,), age=0.3, voice=0, ageing=0),
]


def draw(scenario, copies, rng):
    people = copies * sum(scenario.sizes)
    age = rng.standard_normal(people)
    X = rng.standard_normal((people, FEATURES))
    if len(scenario.sizes) == 1:
        skewed_noise = (rng.gamma(4, size=people) - 4) / 2
        target = Continuous(scenario.age * age + scenario.voice * X.sum(axis=1) / np.sqrt(FEATURES) + skewed_noise)
    else:
        y = np.repeat(np.arange(len(scenario.sizes)), copies * np.array(scenario.sizes))
        target = Classes(y, tuple("abc"[: len(scenario.sizes)]))
        age += scenario.age * y
        X += scenario.voice * y[:, None] / np.sqrt(FEATURES)
    X[:, 0] += scenario.ageing * age
    names = ("age", "sex")
    covariates = Covariates(np.column_stack([age, rng.randint(2, size=people)]), names, names, ((), ("f", "m")))
    return Sample(X, target, np.arange(people), covariates=covariates)


def both_and_alone(train, test):
    """The test rows' scores from voice and covariates, and from the covariates alone."""
    voice_model = models.build_model(VOICE_MODELS[train.target.task])
    voice = trainer.fit(voice_model, train, seed=0)
    both, _ = with_covariates(voice_model, voice, train, test, voice.pipeline.scores(test.X), seed=0)
    without_voice = replace(train, X=train.covariates.values, text_columns=train.covariates.text_columns)
    alone = trainer.fit(models.build_model({"model": "covariates"}), without_voice, seed=0)
    return both, alone.pipeline.scores(test.covariates.values)


def as_cases(sample, scores):
    return Cases(sample.target, scores, sample.target.best_guess(scores), sample.groups)


def fitted_trial(scenario, rng):
    """For the larger and the smaller model, each repeat's cases; and for each, its cases among new people."""
    sample = draw(scenario, 1, rng)
    scores = np.zeros((2, scenario.repeats, len(sample), sample.target.outputs))
    for repeat in range(scenario.repeats):
        folds = Split(folds=scenario.folds).assign(sample.target, sample.groups, rng)
        for fold in range(scenario.folds):
            scores[:, repeat, folds == fold] = both_and_alone(sample[folds != fold], sample[folds == fold])
    new = draw(scenario, NEW_PEOPLE // len(sample), rng)
    on_new_people = [as_cases(new, of_model) for of_model in both_and_alone(sample[folds != 0], new)]
    return [[as_cases(sample, of_repeat) for of_repeat in of_model] for of_model in scores], on_new_people


def fitted_trials(scenario, trials, seed):
    rng = stream(seed, *scenario)
    return [fitted_trial(scenario, rng) for _ in range(trials)]


def estimate_of(repeats, metric):
    uncertainty = Uncertainty(repeats, Blocks.of(repeats[0].target.fixed_strata()), tested_also_train=True)
    return uncertainty.estimate(metric, pd.Series([metric(cases) for cases in repeats]).mean())


def simulate(scenario, trials, seed, cache=None):
    """A row for each metric, with the shares of the trials in which a gain or a loss was found."""
    outcomes = Memory(cache, verbose=0).cache(fitted_trials)(scenario, trials, seed)
    task = "regression" if len(scenario.sizes) == 1 else "classification"
    rows = []
    for metric in (one for one in metrics_for(task).values() if one.is_smooth):
        direction = 1 if metric.higher_is_better else -1
        truth = pd.Series([metric(both) - metric(alone) for _, (both, alone) in outcomes]).mean()
        for tests, _ in outcomes:
            both, alone = (estimate_of(repeats, metric) for repeats in tests)
            usual = paired_difference(both, alone)
            nested = paired_difference(
                replace(both, nesting=Nesting("", direction)), replace(alone, nesting=Nesting("", 0))
            )
            row = {
                "metric": metric.name,
                "true gain": direction * truth,
                "gain, usual": usual.p < 0.05 and direction * usual.mean > 0,
                "gain": nested.p < 0.05 and direction * nested.mean > 0,
                "loss": nested.p < 0.05 and direction * nested.mean < 0,
                "missed the truth": truth < nested.low or truth > nested.high,
            }
            rows.append(row)
    return pd.DataFrame(rows).groupby("metric", sort=False).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cache", help="a folder that keeps the fits, so that trying another test needs none")
    options = parser.parse_args()

    tasks = (delayed(simulate)(scenario, options.trials, options.seed, options.cache) for scenario in SCENARIOS)
    for scenario, shares in zip(SCENARIOS, Parallel(options.jobs)(tasks), strict=True):
        print(scenario, shares.round(3).to_string(), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
