"""Loading a cohort for a saved model, which has the Schema of its training table but none of the rows."""

from dataclasses import replace

from pdx.data.assembly import LabelledRows, assemble
from pdx.data.assigning import Roles
from pdx.data.checks.row_pairs import trained_rows
from pdx.data.checks.subject_ids import check_changing_labels
from pdx.data.dataset import Dataset
from pdx.data.gathering import gather
from pdx.data.loading import labelled_part
from pdx.data.matching import Match, match_columns, rename_columns
from pdx.data.problems import MissingColumn, TableProblem
from pdx.data.roles.covariates import fit_covariate, read_covariates
from pdx.data.roles.design import read_known_speech_tasks, with_absent_features
from pdx.data.roles.features import read_new_features
from pdx.data.roles.label import ClassLabel, Label
from pdx.data.roles.people import read_people
from pdx.data.roles.recordings import check_measured_alike, extraction_of
from pdx.data.schema import Schema
from pdx.data.spec import DataSpec, Frames
from pdx.data.table.cells import normalise, tidy
from pdx.data.table.column import Column
from pdx.data.table.table import RawTable


def load_saved_cohort(given: DataSpec, schema: Schema, frames: Frames) -> Dataset:
    """The labelled rows of a cohort. `given` need only say what differs from the training table."""
    spec = _spec_for(given, schema)
    schema = replace(schema, label=_with_further_labels(schema.label, given))
    table = rename_columns(gather(spec, frames), spec.test_rename)
    check_measured_alike(spec.path, extraction_of(table), schema.extraction, "the model's training recordings")
    table = with_absent_features(table, schema.features, read_known_speech_tasks(table, spec, schema.speech_tasks))
    match = match_columns(table, spec, schema, needs_label=True)
    label, subject = _label_and_people(spec, match)

    table, label, subject = labelled_part(table, spec, schema, label, subject)
    features = [table.same_column(column) for column in match.features]
    X, notes = read_new_features(table, features, schema.features)
    if heard := trained_rows(X, schema.row_pairs):
        raise TableProblem(
            f"{table.place(heard[0])}: this row trained the model, as did at least {len(heard):,} of the {len(X):,} "
            "rows, so the scores would not be of new people. Leave out everyone who is in the training table or, "
            "to cross-validate on this table, name a model such as `auto`."
        )
    target = schema.label.read(table, label, spec)
    people = read_people(table, subject, spec.subject_pattern, label)

    found = _own_covariates(table, spec.changed(covariate=given.covariate, drop=given.drop), match)
    schema = replace(schema, label=replace(schema.label, name=label.name), covariates=tuple(map(fit_covariate, found)))
    beside = [table.same_column(column) for column in found]
    covariates, covariate_notes = read_covariates(table, beside, schema.covariates)

    used = features + [column for column in beside if column not in subject]
    if schema.label.classes and people.known:
        notes += check_changing_labels(table, spec, people, subject, label, used)
    speech_tasks = read_known_speech_tasks(table, spec, schema.speech_tasks)
    rows = LabelledRows(table, X, target, people, covariates, [label, *subject], used, speech_tasks)
    return assemble(spec.table_name, schema, rows, [*table.notes, *notes, *covariate_notes], left_out={})


def _spec_for(given: DataSpec, schema: Schema) -> DataSpec:
    """The table is itself the cohort, so --test-label and --test-join mean what --label and --join do."""
    changes = given.model_dump(exclude_defaults=True)
    if given.test_label is not None:
        changes["label"] = given.test_label
    changes["join"] = given.join + given.test_join
    # Without a header, the columns that training left aside must still be counted.
    changes["drop"] = schema.options.drop + given.drop
    changes["covariate"] = schema.options.covariate + given.covariate
    return schema.spec_for(given.path, changes)


def _with_further_labels(label: Label, given: DataSpec) -> Label:
    """--positive and --negative may say where a cohort's own labels belong, but cannot move the model's."""
    if given.positive is None and given.negative is None:
        return label
    if not isinstance(label, ClassLabel) or len(label.classes) != 2:
        raise TableProblem(f"{given.path}: the model does not have two classes. Remove --positive and --negative.")
    code_of = {normalise(name): code for code, name in enumerate(label.classes)} | label.pooled
    for code, (side, named) in enumerate([("negative", given.negative), ("positive", given.positive)]):
        for value in named if isinstance(named, list) else [named]:
            if value is not None and code_of.setdefault(normalise(tidy(str(value))), code) != code:
                raise TableProblem(
                    f"{given.path}: {value!r} cannot be {side}, since it is on the other side. The model's positive "
                    f"class is {label.classes[1]!r}."
                )
    return replace(label, pooled=code_of)


def _label_and_people(spec: DataSpec, match: Match) -> tuple[Column, list[Column]]:
    remedy = "or add --join FILE if another file holds it."
    if match.label is None:
        raise MissingColumn(f"{spec.path}: there is no label {spec.label!r}. Name its column with --label, {remedy}")
    subject = []
    for reference, column in zip(spec.subject_columns, match.subject, strict=True):
        if normalise(reference) == normalise(spec.label):
            column = match.label
        if column is None:
            raise MissingColumn(
                f"{spec.path}: there is no column {reference!r}. Name the person's column with --subject, {remedy}"
            )
        subject.append(column)
    return match.label, subject


def _own_covariates(table: RawTable, spec: DataSpec, match: Match) -> list[Column]:
    """They are found as in a training table, since the model does not use them and its file lacks their categories."""
    features = {column.number for column in match.features}
    for option, references in {"--covariate": spec.covariate, "--drop": spec.drop}.items():
        for reference in references:
            column = table.find(reference, option)
            if column.number in features:
                raise TableProblem(f"{spec.path}: {column} is a feature of the model. Remove {option} {column.option}.")
    as_in_training = [column.name for column in match.covariates if column]
    asked = spec.changed(covariate=spec.covariate + as_in_training, keep=[column.name for column in match.features])
    return [column for column in Roles(table, asked).covariates if column.origin != "condition"]
