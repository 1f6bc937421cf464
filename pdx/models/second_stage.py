"""The voice together with the covariates: a second model learns from the first one's held-out scores.

The voice model is not fitted again, so the difference from the covariates alone is the gain from that very model.
"""

import numpy as np

from pdx.core.arrays import Array
from pdx.models import trainer
from pdx.models.base import Model
from pdx.models.classic.covariates import CovariateModel
from pdx.models.fit import Fit
from pdx.models.sample import Sample
from pdx.models.training.pipeline import Decision


def with_covariates(
    recipe: Model, fit: Fit, train: Sample, test: Sample, test_voice: Array, seed: int
) -> tuple[Array, Decision]:
    """The test rows' scores from voice and covariates, and their decision.

    `recipe` made `fit` on `train`, and that gave the test rows the scores `test_voice`.
    """
    second_stage = CovariateModel(model="covariates", calibrate=recipe.calibrate, threshold=recipe.threshold)
    without_voice = _beside_covariates(np.empty((len(train), 0)), train)
    alone = trainer.fit(second_stage.for_scores_only(), without_voice, seed)
    if not np.ptp(alone.pipeline.scores(without_voice.X), axis=0).any():  # the covariates have nothing to add
        return test_voice, fit.pipeline.decision

    voice, rows, _ = fit.held_out()
    both = _beside_covariates(voice, train[rows])
    combined = trainer.fit(second_stage, both, seed)
    if _follows_the_voice(combined, both.X, voice):
        return combined.pipeline.scores(_beside_covariates(test_voice, test).X), combined.pipeline.decision

    if second_stage.decides:
        alone = trainer.decided(second_stage, alone, without_voice)
    return alone.pipeline.scores(test.covariates.of_people().values), alone.pipeline.decision


def _beside_covariates(voice: Array, sample: Sample) -> Sample:
    """The sample with its covariates, and then the voice's scores, as its features."""
    covariates = sample.covariates.of_people()
    X = np.hstack([covariates.values, voice])
    return Sample(X, sample.target, sample.groups, covariates.text_columns, sample.people, sample.covariates)


def _follows_the_voice(combined: Fit, X: Array, voice: Array) -> bool:
    """Whether a higher voice score raises the second model's score.

    Leaving a person out pushes their score away from their own label. Where the voice says nothing, the second
    model learns to read the label from that, with a negative slope that means nothing for new people.
    """
    outputs = voice.shape[1]
    scores = combined.pipeline.scores(X)
    rise = 0.0
    for output in range(outputs):
        at_mean = X.copy()
        at_mean[:, output - outputs] = voice[:, output].mean()
        effect = scores[:, output] - combined.pipeline.scores(at_mean)[:, output]
        rise += effect @ (voice[:, output] - voice[:, output].mean())
    return rise > 0
