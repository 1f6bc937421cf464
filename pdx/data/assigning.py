"""Deciding what each column of a training table is for. Problems are collected, so that all of them can be listed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from pdx.core.extraction import Extraction
from pdx.core.targets import Classes, Continuous, Target
from pdx.data.checks.leaks import describe_leak, describe_telling_gaps
from pdx.data.checks.nuisances import CaseTable, has_too_many_levels, holds_codes, steady_columns, telling_outsiders
from pdx.data.checks.subject_ids import (
    Clues,
    ask_for_subject,
    check_changing_labels,
    check_ids_name_people,
    check_voices,
)
from pdx.data.checks.times import signs_of_time
from pdx.data.limits import MAX_LEVELS
from pdx.data.problems import DoubtfulFeatures, Leak, TableProblem, UnusableColumn
from pdx.data.roles import notes
from pdx.data.roles.covariates import codes_for_unknown, fit_covariate, holds_categories, is_usual_covariate, kind_of
from pdx.data.roles.design import Parts, read_sites, read_speech_tasks
from pdx.data.roles.features import Feature, fit_feature
from pdx.data.roles.identifiers import identify
from pdx.data.roles.label import (
    ClassLabel,
    ContinuousLabel,
    Label,
    check_class_sizes,
    extract_label,
    fit_label,
    is_continuous,
    keep_labelled_rows,
    with_own_labels,
)
from pdx.data.roles.people import People, read_people
from pdx.data.roles.recordings import extraction_of, holds_recordings, keep_measured_rows
from pdx.data.schema import Schema, options_for_later_tables
from pdx.data.spec import ColumnRef, DataSpec
from pdx.data.table.cells import normalise
from pdx.data.table.column import Column
from pdx.data.table.missing import blank_missing_codes
from pdx.data.table.table import RawTable
from pdx.errors import listing

# With more ids than this for each row, they may name recordings. A few repeated names do not make them people.
_MOST_PEOPLE_PER_ROW = 0.9
_MOST_VALUES_PER_PERSON = 0.9  # with more, whole numbers that describe people are their ids
_NOT_NAMED = "not among --features"


class Roles:
    """A table's label, people, covariates and features, with all that is wrong with them.

    Its `table`, and all its columns, hold only the rows that have a label. `given_table` stays as it was, so a
    problem's remedy is tried with `Roles(roles.given_table, remedy)`.
    """

    def __init__(self, table: RawTable, spec: DataSpec) -> None:
        self.given_table = table
        self.table = table
        self.spec = spec
        self.problems: list[TableProblem] = []
        self.left_out: dict[int, str] = {}
        """Why each column without a role was left out, by its number."""

        self.label = self._find(spec.label, "--label")
        subject = [self._find(reference, "--subject") for reference in spec.subject_columns]
        self.subject = [column for column in dict.fromkeys(subject) if column is not None]
        self._use_table(keep_measured_rows(table, self.label, spec))
        has_labels = self._keep_labelled_rows()
        self.notes: list[str] = list(self.table.notes)
        self._dropped = {self._find(reference, "--drop") for reference in spec.drop}
        self._kept = {self._find(reference, "--keep") for reference in spec.keep}
        self._asked_covariates = {self._find(reference, "--covariate") for reference in spec.covariate}
        self._named = self._find_named_features()
        self._check_options()

        self.sites: Parts | None = None
        self.speech_tasks: Parts | None = None
        taken = [self.label, *self.subject, *self._read_design()]
        self._candidates = [column for column in self.table.columns if column not in taken]
        self._fitted_label: Label | None = None
        self.target = self._read_target() if has_labels else None
        self.people = self._read_people()

        self._identifiers: list[Column] = []
        self._separating_measures: list[Column] = []
        self.covariates = self._choose_covariates()
        self.features = self._choose_features()
        self._set_apart_steady_columns()
        self._set_apart_times()
        self._check_people()
        if isinstance(self.target, Classes):
            with self._collecting_problems():
                self.notes += check_class_sizes(self.table, self.label, self.target, self.people.codes)
        self._leave_out_constants()
        self._check_covariates()
        self._check_features()
        self._check_for_outsiders()

    def fit_schema(self, features: list[Column]) -> Schema:
        """For a table without problems. `features` are its own, in the order that the schema is to have."""
        assert self._fitted_label is not None
        extraction = extraction_of(self.table)
        return Schema(
            features=tuple(self._fit_feature(column, extraction) for column in features),
            label=self._fitted_label,
            covariates=tuple(fit_covariate(column) for column in self.covariates),
            options=options_for_later_tables(self.table, with_own_labels(self.spec, self._fitted_label)),
            extraction=extraction,
            width=max(column.number for column in self.table.columns if not column.is_empty),
            speech_tasks=self.speech_tasks.names if self.speech_tasks else (),
        )

    def _fit_feature(self, column: Column, extraction: Extraction | None) -> Feature:
        rows_by_task = self.speech_tasks.rows() if self.speech_tasks else {}
        measured_in = tuple(name for name, rows in rows_by_task.items() if not column.is_missing[rows].all())
        measure_set = extraction.set_of(column.name) if extraction else ""
        feature = fit_feature(column, self._is_categorical(column))
        return replace(feature, speech_tasks=measured_in, measure_set=measure_set)

    def _is_categorical(self, column: Column) -> bool:
        """Keeping a column that mixes numbers and text makes categories of its values."""
        return column.kind != "number" or (column in self._kept and not column.is_numeric)

    @cached_property
    def _cases(self) -> CaseTable:
        assert self.target is not None
        return CaseTable(self.target, self.people.codes)

    @contextmanager
    def _collecting_problems(self) -> Iterator[None]:
        """A problem ends the block, and joins `problems` instead of being raised."""
        try:
            yield
        except TableProblem as problem:
            self.problems.append(problem)

    def _add_problem(self, message: str, *remedies: DataSpec) -> None:
        self.problems.append(TableProblem(f"{self.table.path}: {message}", remedies))

    def _find(self, reference: ColumnRef | None, option: str) -> Column | None:
        column = None
        if reference is not None:
            with self._collecting_problems():
                column = self.table.find(reference, option)
        return column

    def _find_named_features(self) -> set[int]:
        """The numbers of the columns of --features. A wildcard passes over ids, as "f*" does over `file`."""
        named = []
        for reference in self.spec.features:
            with self._collecting_problems():
                columns = self.table.find_all(reference, "--features")
                exact = self.table.get(reference)
                if exact is None:
                    columns = [column for column in columns if not identify(column, self.table.layout.has_header)]
                elif exact in (self.label, *self.subject) or exact.origin == "record":
                    self._add_problem(
                        f"{exact} is the label, the person or no measurement, so it cannot be a feature. "
                        f"Remove --features {exact.option}."
                    )
                named += columns
        return {column.number for column in named if column not in self._asked_covariates}

    def _keep_labelled_rows(self) -> bool:
        """Whether there are any."""
        if self.label is None:
            return False
        with self._collecting_problems():
            kind = ContinuousLabel if is_continuous(self.table, self.label, self.spec) else ClassLabel
            self._use_table(kind(self.label.name, ()).without_codes(self.table, self.label, self.spec))
            self._use_table(keep_labelled_rows(self.table, self.label, self.subject, self.spec))
            return True
        return False

    def _use_table(self, table: RawTable) -> None:
        self.table = table
        self.label = self.label and table.same_column(self.label)
        self.subject = [table.same_column(column) for column in self.subject]

    def _check_options(self) -> None:
        if self.spec.label_pattern is not None and self.spec.label is None:
            self._add_problem("--label-pattern needs a column to search. Add --label COL.")
        if self.spec.subject_pattern is not None and not self.spec.subject_columns:
            self._add_problem("--subject-pattern needs a column to search. Add --subject COL.")
        if self.subject == [self.label] and self.spec.label_pattern is None:
            self._add_problem(
                f"{self.label} is both --label and --subject. Add a --subject for the column of ids or, if the "
                'class is a part of each id, a pattern such as --label-pattern "[A-Za-z]+".'
            )
        for column in self.table.columns:
            has_other_role = column in self._dropped or column in (self.label, *self.subject)
            if column in self._kept and has_other_role:
                self._add_problem(
                    f"{column} is dropped, the label or the person, so it cannot be a feature. "
                    f"Remove --keep {column.option}."
                )
            elif column in self._kept and column.origin == "record":
                self._add_problem(
                    f"{column} is no measurement, so it cannot be a feature. Remove --keep {column.option}."
                )
            is_taken = column in self._dropped or column in self._kept or column is self.label
            if column in self._asked_covariates and (is_taken or [column] == self.subject):
                self._add_problem(
                    f"{column} is dropped, kept as a feature, the label or the person, so it cannot be a covariate. "
                    f"Remove --covariate {column.option}."
                )

    def _read_design(self) -> list[Column | None]:
        """Reads the sites and the speech tasks, and gives their columns, which are no features."""
        sites = self._find(self.spec.hold_out, "--hold-out")
        if sites:
            with self._collecting_problems():
                self.sites = read_sites(self.table, sites)
        with self._collecting_problems():
            self.speech_tasks = read_speech_tasks(self.table, self.spec)
        return [sites, None if self.spec.speech_task is None else self.table.get(self.spec.speech_task)]

    def _read_target(self) -> Target | None:
        if self.label:
            with self._collecting_problems():
                self.label = extract_label(self.table, self.label, self.spec.label_pattern)
                self._fitted_label, label_notes = fit_label(self.table, self.label, self.spec)
                self.notes += label_notes
                return self._fitted_label.read(self.table, self.label, self.spec)
        return None

    def _read_people(self) -> People:
        if self.subject != [self.label]:
            with self._collecting_problems():
                return read_people(self.table, self.subject, self.spec.subject_pattern, self.label)
        return People.independent(self.table.row_numbers)

    def _check_people(self) -> None:
        measured = self.features + [column for column in self.covariates if column not in self.subject]
        clues = Clues(self.table, self.spec, measured, self.target)
        if self.spec.subject is None:
            self.problems.append(ask_for_subject(self._candidates, self._identifiers, clues))
        if not self.people.known:
            return

        ids = [column for column in self.subject if column is not self.label][-1]
        may_name_recordings = len(self.people.subjects) > _MOST_PEOPLE_PER_ROW * len(self.table)
        with self._collecting_problems():
            if may_name_recordings and self.spec.subject_pattern is None:
                check_ids_name_people(ids, clues)
            if self.spec.subject_pattern is None:
                other_ids = _without(self._identifiers, self._dropped)
                check_voices(self.people, ids, self.subject, other_ids, replace(clues, features=self.features))
            if len(self.people.subjects) == len(self.table):
                self.notes.append("No id repeats, so every row counts as another person.")
            if self.label and isinstance(self.target, Classes):
                self.notes += check_changing_labels(
                    self.table, self.spec, self.people, self.subject, self.label, measured
                )

    def _choose_covariates(self) -> list[Column]:
        # A site may also be a part of each person's id.
        parts_of_ids = [column for column in self.subject if len(self.subject) > 1 and column is not self.label]
        chosen = []
        for column in self._candidates + parts_of_ids:
            is_free = column not in self._dropped and column not in self._kept and column.number not in self._named
            if is_free and (column in self._asked_covariates or is_usual_covariate(column)):
                chosen.append(column)
        self.notes += notes.on_units(chosen)
        chosen, code_notes = blank_missing_codes(chosen, find_codes=codes_for_unknown)
        self.notes += code_notes
        return chosen

    def _choose_features(self) -> list[Column]:
        covariates = {column.number for column in self.covariates}
        of_recordings = holds_recordings(self.table)
        guarded = []
        not_of_the_voice = []
        for column in self._candidates:
            if column in self._kept or column.number in covariates:
                continue
            identifier = identify(column, self.table.layout.has_header)
            if identifier:
                self._identifiers.append(column)
            if column in self._dropped:
                self.left_out[column.number] = "dropped"
            elif column.origin == "record":
                self.left_out[column.number] = "no measurement"
            elif column.number in self._named:
                guarded.append(column)
            elif of_recordings and column.origin is None:
                self.left_out[column.number] = "not measured from the recordings"
                not_of_the_voice.append(column)
            elif identifier:
                self._leave_out(column, identifier)
            elif self.spec.features:
                self.left_out[column.number] = _NOT_NAMED
            else:
                guarded.append(column)
        self.notes += notes.on_columns_beside_recordings(not_of_the_voice)
        kept = [column for column in self._candidates if column in self._kept]
        self.notes += notes.on_units(guarded + kept)
        guarded, code_notes = blank_missing_codes(guarded)
        self.notes += code_notes
        return sorted(guarded + kept, key=lambda column: column.number)

    def _leave_out(self, column: Column, kind: str) -> None:
        self.left_out[column.number] = kind
        self.notes.append(f"Left out {column}, which looks like {kind} (--keep {column.option} uses it).")

    def _is_in_doubt(self, column: Column) -> bool:
        """Whether neither the user nor `pdx extract` has said that it is a measurement."""
        return column not in self._kept and column.number not in self._named and column.origin is None

    def _set_apart_steady_columns(self) -> None:
        """What never varies within a person, among measurements that do, describes the person."""
        not_named = [self.table.columns[number - 1] for number, why in self.left_out.items() if why == _NOT_NAMED]
        columns = [column for column in self.features + not_named if not column.problem and not _is_constant(column)]
        steady = steady_columns(columns, self.people.codes)
        varying = set(columns) - set(steady)
        fractions = [column for column in steady if column.has_fractions]
        has_varying_fractions = any(column.has_fractions for column in varying)
        if len(fractions) > len(varying) and not has_varying_fractions:
            return  # a person's measurements stand on each of their rows, beside little more than the task or the day
        may_be_measurements = fractions if has_varying_fractions else steady

        # A leak or a bad cell is left where it is. Among the features, it stops the run.
        steady = [column for column in steady if self._is_in_doubt(column)]
        steady = [column for column in steady if column.kind != "number" or not column.first_bad_number()]
        steady = _without(steady, self._leaks_among(steady))
        self.features = _without(self.features, steady)
        if len(may_be_measurements) > len(varying) and self.spec.features:
            steady = _without(steady, may_be_measurements)
        elif len(may_be_measurements) > len(varying) and steady:
            self._ask_about(steady, "never vary within a person, but neither do most of the measurements")
            return

        self.notes += notes.on_steady_columns(steady)
        for column in steady:
            self.left_out.pop(column.number, None)
            if self._can_be_a_covariate(column):
                [column], code_notes = blank_missing_codes([column], find_codes=codes_for_unknown)
                self.covariates.append(column)
                self.notes += code_notes
            else:
                self.left_out[column.number] = "an id, or nearly one"
                self._identifiers.append(column)

    def _set_apart_times(self) -> None:
        if not isinstance(self.target, Continuous) or len(self.people.subjects) == len(self.table):
            return
        times = []
        doubtful = []
        for column in self.features:
            if column.kind != "number" or not self._is_in_doubt(column):
                continue
            signs = signs_of_time(column, self.target.values, self.people.codes)
            if signs.is_named_so and signs.starts_alike:
                times.append(column)
                self._leave_out(column, "the time since a first visit")
            elif signs.label_follows and (signs.is_named_so or signs.starts_alike):
                doubtful.append(column)
        self.features = _without(self.features, times + doubtful)
        if doubtful:
            self._ask_about(doubtful, "may be times, with which the label drifts within each person")

    def _can_be_a_covariate(self, column: Column) -> bool:
        """Whether enough people share its values, or these are a quantity."""
        people = len(np.unique(self.people.codes[~column.is_missing]))
        levels = len(np.unique(column.values[~column.is_missing]))
        if column.kind != "number":
            return not has_too_many_levels(levels, people)
        return column.has_fractions or levels <= _MOST_VALUES_PER_PERSON * people

    def _check_for_outsiders(self) -> None:
        # Until the people are known, it is not clear what is independent evidence.
        if self.target is None or self.spec.subject is None:
            return
        faulty = {name for problem in self.problems for remedy in problem.remedies for name in remedy.drop}
        features = [column for column in self.features if column.name not in faulty]
        asked = [column for column in features if self._is_in_doubt(column)]
        outsiders = telling_outsiders(features, asked, self._cases) if asked else []
        if outsiders:
            self._ask_about(
                outsiders, "are unlike the measurements, and follow the label enough to pass for a signal in the voice"
            )

    def _ask_about(self, columns: list[Column], reason: str) -> None:
        covariates = [column for column in columns if self._can_be_a_covariate(column)]
        dropped = _without(columns, covariates)
        options = [f"--covariate {column.option}" for column in covariates]
        options += [f"--drop {column.option}" for column in dropped]
        set_apart = self.spec.changed(
            covariate=[*self.spec.covariate, *(column.name for column in covariates)],
            drop=[*self.spec.drop, *(column.name for column in dropped)],
        )
        kept = self.spec.changed(keep=[*self.spec.keep, *(column.name for column in columns)])
        message = (
            f"{self.table.path}: the values of {listing(columns, 10)} {reason}. If they describe the person or the "
            f"occasion, add {' '.join(options)}. If they are measurements, add --keep {columns[0].option}"
            f"{' and so on' if len(columns) > 1 else ''}, or name the features with --features PATTERN."
        )
        self.problems.append(DoubtfulFeatures(message, [set_apart, kept]))

    def _leave_out_constants(self) -> None:
        reported = []
        for column in self.features + self.covariates:
            if not _is_constant(column) or column.problem or column in self._kept:
                continue
            if column in self.subject:
                self.covariates.remove(column)
                continue
            self.left_out[column.number] = "empty" if column.is_empty else "constant"
            if column.origin == "condition":  # one set-up for all is as it should be
                continue
            # An empty column without a name is only a stray separator.
            if column.header or not column.is_empty:
                reported.append(column)
        self.features = [column for column in self.features if column.number not in self.left_out]
        self.covariates = [column for column in self.covariates if column.number not in self.left_out]
        if not reported:
            return
        states = [f"{column} is empty" if column.is_empty else f"{column} is constant" for column in reported]
        if self.spec.drop_constant:
            self.notes.append(f"Left out what never varies: {listing(states, 10)}.")
        else:
            self._add_problem(
                f"{listing(states, 10)}. Add --drop {reported[0].option}, "
                "or --drop-constant to leave out every such column.",
                self.spec.dropping(reported[0].name),
                self.spec.changed(drop_constant=True),
            )

    def _check_covariates(self) -> None:
        coded = []
        for position, column in enumerate(self.covariates):
            self._check_cells(column, holds_categories(column), f"Or add --drop {column.option}.")
            may_be_coded = self.target is not None and column.is_numeric and kind_of(column) == "other"
            if may_be_coded and not holds_categories(column) and holds_codes(column, self.features, self._cases):
                self.covariates[position] = replace(column, is_categorical=True)
                coded.append(column)
        self.covariates.sort(key=lambda column: normalise(column.name))
        self.notes += notes.on_covariates(self.covariates, self.subject)
        self.notes += notes.on_codes(coded)

    def _check_features(self) -> None:
        usable = []
        for column in self.features:
            advice = f"Or add --drop {column.option}, or --keep {column.option} if it holds categories."
            if self._check_cells(column, self._is_categorical(column), advice) and column not in self._kept:
                usable.append(column)
        for column, message in self._leaks_among(usable).items():
            remedies = [self.spec.dropping(column.name), self.spec.keeping(column.name)]
            self.problems.append(Leak(f"{self.table.path}: {message}", remedies))
        self.notes += notes.on_separating_measures(self._separating_measures)
        if not self.features and self.covariates:
            self._add_problem(
                f"no column is left as a feature, since covariates are kept apart "
                f"({listing((column.name for column in self.covariates), 10)}). Add the measurements with "
                f"--join FILE, or make a covariate a feature, as with --keep {self.covariates[0].option}.",
                self.spec.keeping(self.covariates[0].name),
            )
        elif not self.features:
            self._add_problem("no column is left as a feature. Check the separators, or add --keep COL.")

    def _check_cells(self, column: Column, is_categorical: bool, advice_for_text: str) -> bool:
        """Whether they are usable."""
        try:
            self.table.check_usable(column, f"Add --drop {column.option}.")
            if not is_categorical:
                self.table.check_numbers(column, advice_for_text)
            elif len(column.categories.levels) > MAX_LEVELS:
                raise UnusableColumn(
                    f"{self.table.path}: {column} has {len(column.categories.levels):,} different texts, past the "
                    f"limit of {MAX_LEVELS:,}. Add --drop {column.option}."
                )
            else:
                self.notes += notes.on_similar_levels(column)
        except UnusableColumn as problem:
            self.problems.append(UnusableColumn(str(problem), [self.spec.dropping(column.name)]))
            return False
        return True

    def _leaks_among(self, columns: list[Column]) -> dict[Column, str]:
        """The message for each column whose values or gaps give the label away."""
        if self.label is None or self.target is None:
            return {}
        # Each speech task has a model of its own, which never learns who lacks the task.
        parts = list(self.speech_tasks.rows().values()) if self.speech_tasks else [np.arange(len(self.table))]
        tested = max(len(self.features), 1) * len(parts)
        leaks: dict[Column, str] = {}
        for rows in parts:
            whole_of = {column.take(rows) if self.speech_tasks else column: column for column in columns}
            filled = [column for column in whole_of if not column.is_empty]
            label = self.label.take(rows)
            target = self.target[rows]
            people = self.people.codes[rows]
            if len(np.unique(target.values)) < max(len(target.names), 2):
                continue
            for column in filled:
                leak = describe_leak(column, label, target, people, tested)
                if leak and column.origin == "measure":
                    self._separating_measures.append(whole_of[column])
                elif leak:
                    leaks[whole_of[column]] = leak
            for column, message in describe_telling_gaps(filled, target, people):
                leaks.setdefault(whole_of[column], message)
        return leaks


def _is_constant(column: Column) -> bool:
    """An empty column is too."""
    low, high = column.extremes
    return not low < high


def _without(columns: list[Column], others: Iterable[Column | None]) -> list[Column]:
    excluded = set(others)
    return [column for column in columns if column not in excluded]
