"""What a model of a table is: its keys, and how it learns from preprocessed rows. `trainer` does the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, ClassVar, Literal, Self, TypeVar

from pydantic import Field, field_validator

from pdx.core.targets import Target, Task
from pdx.errors import InputError, listing
from pdx.models.description import ModelFacts
from pdx.models.fit import Learnt
from pdx.models.recipe import MODEL_KEYS, Recipe
from pdx.models.sample import Sample
from pdx.models.training.preprocessing import SCALING_IN_WORDS, Scaling
from pdx.models.training.thresholds import Aim
from pdx.models.training.tuning import Tuning
from pdx.optim.problem import Job
from pdx.optim.solution import Solution
from pdx.optim.solver import Solver

Solve = Callable[[Solver, Sequence[Job]], list[Solution]]
"""Solves the problems that a model poses. A study passes its own to watch the solver at work."""


class Model(Recipe):
    """Subclasses give their settings as fields, and `learn` from preprocessed rows."""

    tasks: ClassVar[frozenset[str]] = frozenset({"classification"})
    """Which of "classification" and "regression" it can do."""
    calibrates_by_default: ClassVar[bool] = False
    """Whether a report that shows probabilities gets this model's without being asked."""
    labellings_at_once: ClassVar[int] = 0
    """How many shuffles of a permutation test share one preprocessing. With 0, each gets a whole fit."""

    model: str
    """A model's name, a scikit-learn estimator's class name such as `SVC`, or a model file that ends in `.pdx`."""
    scale: Scaling = "standard"
    """How features are scaled, from the training rows. Missing numbers get the mean of the middle training values."""
    select: int | None = Field(None, ge=1)
    """Keep only this many features."""
    select_by: Literal["f_score", "hedges"] = "f_score"
    """Rank features by their F score, or by the linguistic hedges of a neuro-fuzzy classifier."""
    calibrate: bool | None = None
    """Give probabilities, learnt from held-out scores. By default pdx's own models do, if the report shows them."""
    threshold: str | float | None = None
    """`sensitivity=0.9`, `specificity=0.9` or a probability. It is chosen inside the training rows."""

    @field_validator("threshold")
    @classmethod
    def _check_threshold(cls, threshold: str | float | None) -> str | float | None:
        if threshold is None:
            return None
        aim = Aim.parse(threshold)
        return aim.value if aim.measure == "probability" else f"{aim.measure}={aim.value}"

    @field_validator("tune")
    @classmethod
    def _check_tuned_keys(cls, tune: Tuning | None) -> Tuning | None:
        for key in ("calibrate", "threshold"):
            if tune and key in tune.space:
                raise InputError(f"`{key}` cannot be tuned, as it changes no score. Give it one value")
        return tune

    def learn(self, sample: Sample, seed: int) -> Learnt:
        """The one method that a model must have."""
        raise NotImplementedError

    def learn_many(self, samples: Sequence[Sample], seeds: Sequence[int], solve: Solve) -> list[Learnt]:
        """A model with a solver defines this instead, so that its problems can be stepped together."""
        each = []
        for sample, seed in zip(samples, seeds, strict=True):
            began = perf_counter()
            learnt = self.learn(sample, seed)
            each.append(replace(learnt, seconds=perf_counter() - began))
        return each

    def learn_by_test(self, sample: Sample, test: Sample, seed: int) -> Learnt:
        """What a run calls in place of `learn`, for a model that `reads_test_rows`."""
        raise NotImplementedError

    @property
    def reads_test_rows(self) -> bool:
        """Whether its config asks for a search that is scored on the test rows, to show what that earns."""
        return False

    def check_size(self, rows: int, features: int, outputs: int) -> float:
        """How many numbers a fit holds beside the table. Refuses, before any work, what it cannot handle."""
        return 0

    def check_target(self, target: Target) -> None:
        """Refuses, before any work, a label that this model cannot learn."""
        if target.task not in self.tasks:
            able = [name for name, model in MODELS.items() if target.task in model.tasks]
            raise InputError(f"{self.model} cannot predict {target.in_words}. Choose from: {listing(able)}")
        if self.threshold is not None and len(target.names) != 2:
            raise InputError("a threshold needs a label with two classes. Remove it, or make two with --positive")
        if self.select and self.select_by == "hedges" and not target.names:
            raise InputError("`select_by: hedges` needs classes. Use `select_by: f_score` for a continuous label")

    def batch_size(self) -> int:
        """How many fits on a small table make a good unit of work."""
        return 5

    def unknowns(self, features: int) -> int:
        """For a model with a solver: how many weights each of its problems has."""
        return features

    @property
    def standardises_label(self) -> bool:
        """Whether it learns a continuous label at mean 0 and spread 1, so that its settings suit any units."""
        return True

    @property
    def decides(self) -> bool:
        """Whether it learns probabilities, and perhaps a threshold, from held-out scores."""
        return bool(self.calibrate) or self.threshold is not None

    def for_scores_only(self) -> Self:
        """This model without probabilities or a threshold, for inner fits whose decisions nobody reads."""
        return self.model_copy(update={"calibrate": False, "threshold": None})

    @classmethod
    def describe(cls, settings: Mapping[str, Any], task: Task) -> ModelFacts:
        defaults = cls.defaults()
        said_elsewhere = {*MODEL_KEYS, "model", "scale", "select_by", "calibrate"}
        changed = {}
        for key, value in settings.items():
            if key not in said_elsewhere and value != defaults.get(key):
                changed[key] = Tuning.model_validate(value).in_words() if key == "tune" else str(value)
        scaling = None if cls.is_baseline else SCALING_IN_WORDS[settings.get("scale", defaults["scale"])]
        return ModelFacts(title=cls.title, is_baseline=cls.is_baseline, scaling=scaling, changed=changed)


MODELS: dict[str, type[Model]] = {}
ModelClass = TypeVar("ModelClass", bound=type[Model])


def register(name: str) -> Callable[[ModelClass], ModelClass]:
    """Let configs and commands use a Model subclass under this name."""

    def add(kind: ModelClass) -> ModelClass:
        MODELS[name] = kind
        return kind

    return add
