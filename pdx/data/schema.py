"""What a training table shows about its columns. Every later table is read by it, and a model file holds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from pdx.core.extraction import Extraction
from pdx.core.spec import located
from pdx.data.roles.covariates import Covariate
from pdx.data.roles.features import Feature
from pdx.data.roles.label import Label
from pdx.data.spec import DataSpec
from pdx.data.table.table import RawTable

_CARRIED_OVER = {
    *("label", "label_pattern", "task", "positive", "negative"),
    *("subject", "subject_pattern", "label_changes"),
    *("speech_task", "speech_task_pattern"),
    *("covariate", "drop", "keep", "drop_constant"),
}
"""The keys of a DataSpec that say what columns mean. The others are about particular files."""


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    label: Label
    covariates: tuple[Covariate, ...]
    options: DataSpec
    """Where the label and the person are found, as in training. It names no file."""
    extraction: Extraction | None
    """How the recordings were measured, if pdx measured them."""
    width: int = 0
    """The number of the training table's last filled column, or 0 where that is not known."""
    speech_tasks: tuple[str, ...] = ()
    row_pairs: tuple[str, ...] = field(default=(), repr=False)
    """In a model file, the hashes by which it recognises a cohort that shares rows with the training table."""

    @property
    def goes_by_position(self) -> bool:
        """Whether a later table's columns must be found by their numbers."""
        return not any(feature.is_named for feature in self.features)

    @property
    def measure_sets(self) -> tuple[str, ...]:
        """Each feature's set of measures, if there are several. Any further features make up one more."""
        sets = [feature.measure_set for feature in self.features]
        return tuple(name or "other" for name in sets) if len(set(sets) - {""}) > 1 else ()

    def spec_for(self, path: str, changes: Mapping[str, object]) -> DataSpec:
        """How to read a later table: like the training table, except for these keys."""
        keys = self.options.model_dump(exclude_defaults=True) | {"path": path}
        if "subject" in changes and _column_names(changes["subject"]) != _column_names(self.options.subject):
            # The pattern belongs to the training table's person column, not to one that is named in its place.
            keys["subject_pattern"] = None
        if "speech_task" in changes:
            keys["speech_task_pattern"] = None
        with located("options"):
            return DataSpec.model_validate(keys | dict(changes))

    def needing_only(self, positions: Sequence[int]) -> Self:
        """The schema of a model that asks for these of the features, and for no covariate."""
        schema = replace(self, features=tuple(self.features[position] for position in positions))
        drop = self.options.drop
        if schema.goes_by_position:  # every column that the model does not use must still be counted
            used = {feature.number for feature in schema.features}
            unused = [feature.number for feature in self.features if feature.number not in used]
            drop = [*drop, *self.options.covariate, *unused]
        return replace(schema, options=self.options.changed(drop=drop, covariate=[]))


def options_for_later_tables(table: RawTable, spec: DataSpec) -> DataSpec:
    options = DataSpec(path="", **spec.model_dump(include=_CARRIED_OVER))
    is_by_number = any(str(reference).strip().isdecimal() for reference in spec.subject_columns)
    if is_by_number and table.layout.has_header:
        # A later file may have another column order, in which the person's number would mean something else.
        return options.changed(subject=[table.find(reference, "--subject").name for reference in spec.subject_columns])
    return options


def _column_names(subject: object) -> list[str]:
    columns = subject if isinstance(subject, list) else [subject]
    return [str(column).lower() for column in columns]
