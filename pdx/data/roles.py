"""Deciding what each column is for. Problems are collected, so that a survey can list what a run stops at."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from pdx.arrays import Array
from pdx.data import doubts, leaks
from pdx.data.labels import read_classes
from pdx.data.limits import MAX_LEVELS
from pdx.data.people import People, read_people
from pdx.data.spec import ColumnRef, DataSpec
from pdx.data.table import Column, Table
from pdx.errors import InputError, listing
from pdx.voting import label_counts


class Roles:
    """A table's label, people and features, with all that is wrong with them."""

    def __init__(self, table: Table, spec: DataSpec) -> None:
        self.table, self.spec = table, spec
        self.problems: list[str] = []
        self.notes: list[str] = []
        self.left_out: set[Column] = set()
        self.y: Array | None = None
        self.classes: tuple[str, ...] = ()
        self.label = self._find(spec.label, "--label")
        self.subject = self._find(spec.subject_column, "--subject")
        self._dropped = {self._find(ref, "--drop") for ref in spec.drop} - {None}
        self._kept = {self._find(ref, "--keep") for ref in spec.keep} - {None}

        self._check_options()
        if self.label:
            with self._collecting():
                self.y, self.classes = read_classes(table, self.label, spec)
        self.people = self._read_people()
        if self.y is not None:
            self._check_class_sizes(self.y)
        others = [column for column in table.columns if column not in (self.label, self.subject)]
        self._leave_out_identifiers(others)
        self._check_constant([column for column in others if column not in self.left_out])
        self.features = [column for column in others if column not in self.left_out]
        for column in self.features:
            with self._collecting():
                self._check_feature(column)
        self.notes += doubts.missing_codes(self.features)
        if not self.features:
            self.problems.append(
                f"{table.source}: no column is left as a feature. Check the separators, or add --keep COL."
            )

    def is_text(self, column: Column) -> bool:
        """Keeping a column that mixes numbers and text makes categories of its values."""
        return column.kind != "number" or (column in self._kept and not column.is_numeric)

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems.append(str(error))

    def _find(self, ref: ColumnRef | None, option: str) -> Column | None:
        with self._collecting():
            return None if ref is None else self.table.find(ref, option)
        return None

    def _check_options(self) -> None:
        source = self.table.source
        if self.spec.subject_pattern is not None and self.spec.subject_column is None:
            self.problems.append(f"{source}: --subject-pattern needs a column to search. Add --subject COL.")
        if self.label and self.label is self.subject:
            self.problems.append(f"{source}: {self.label} is both --label and --subject. Change one of them.")
        for column in self.table.columns:
            if column in self._kept and (column in self._dropped or column in (self.label, self.subject)):
                self.problems.append(
                    f"{source}: {column} is dropped, the label or the person, so it cannot be a feature. "
                    f"Remove --keep {column.option}."
                )

    def _read_people(self) -> People:
        with self._collecting():
            people = read_people(self.table, self.subject, self.spec.subject_pattern)
            if self.subject:
                self._check_people(people, self.subject)
            return people
        return People.independent(len(self.table))

    def _check_people(self, people: People, column: Column) -> None:
        self.notes += doubts.alike_ids(people.subjects)
        # A few repeated names do not make recordings into people.
        if len(people.subjects) > 0.9 * len(self.table):
            if self.spec.subject_pattern is None and (pattern := leaks.person_pattern(column, self.y)):
                raise InputError(
                    f"{self.table.source}: {column} names recordings, such as {people.subjects[0]!r}, "
                    f"not people. Add --subject-pattern '{pattern}' if that part is the person, "
                    "or --subject-pattern '.+' if the whole name is."
                )
            if len(people.subjects) == len(self.table):
                self.notes.append(f"No value of {column} repeats, so every row counts as another person.")
        if self.y is not None:
            labels_had = np.count_nonzero(label_counts(self.y, people.codes, len(self.classes)), axis=1)
            if changing := [people.subjects[person] for person in np.flatnonzero(labels_had > 1)]:
                self.notes.append(
                    f"The label changes between the recordings of {len(changing)} of {len(labels_had)} "
                    f"people ({listing(changing, 5)}). They stay whole in splits, recordings keep their own "
                    "labels, and a person is scored by their most frequent label (in a tie, the later class)."
                )

    def _check_class_sizes(self, y: Array) -> None:
        sizes = np.count_nonzero(label_counts(y, self.people.codes, len(self.classes)), axis=0)
        self.notes += doubts.small_classes(self.classes, sizes)
        if sizes.min() == 1 and sizes.max() >= doubts.FEW_PEOPLE:
            lone = int(sizes.argmin())
            self.problems.append(
                f"{self.table.place(int(np.argmax(y == lone)), self.label)}: nobody else has the class "
                f"{self.classes[lone]!r}, and a class needs two people. Correct the cell, delete the row if it is a "
                "total or a note, or pool classes with --positive or --negative."
            )

    def _leave_out_identifiers(self, columns: list[Column]) -> None:
        problems_before = len(self.problems)
        for column in columns:
            if column in self._kept:
                continue
            identifier = None if np.isnan(column.extremes[0]) else leaks.identify(column, self.y)
            if column in self._dropped:
                self.left_out.add(column)
            elif identifier:
                self.left_out.add(column)
                self.notes.append(
                    f"Left out {column}, which looks like {identifier.what} (--keep {column.option} uses it)."
                )
            if identifier and self.spec.subject is None:
                with self._collecting():
                    self._check_not_a_person(column, identifier)
        if self.spec.subject is None and len(self.problems) == problems_before:
            self.notes.append(
                "No --subject is given and no column looks like a person, so every row counts as another "
                "person. If some people gave several rows, the scores are too good."
            )

    def _check_not_a_person(self, column: Column, identifier: leaks.Identifier) -> None:
        known = column.values[~np.isnan(column.values)]
        if identifier.may_be_person and 1 < len(np.unique(known)) < len(known):
            option = f"--subject {column.option}"
        elif pattern := leaks.person_pattern(column, self.y):
            option = f"--subject {column.option} --subject-pattern '{pattern}'"
        else:
            return
        raise InputError(
            f"{self.table.source}: {column} seems to say whose recording a row is. Add {option} to keep each "
            "person on one side of every split, or --subject none if the rows are independent."
        )

    def _check_constant(self, columns: list[Column]) -> None:
        stopping = {}
        for column in columns:
            low, high = column.extremes
            if low < high or column in self._kept:
                continue
            self.left_out.add(column)
            if column.header or low == high:
                stopping[column] = "constant" if low == high else "empty"
        if not stopping:
            return
        described = listing((f"{column} is {state}" for column, state in stopping.items()), 10)
        if self.spec.drop_constant:
            self.notes.append(f"Left out what never varies: {described}.")
        else:
            self.problems.append(
                f"{self.table.source}: {described}. Add --drop {next(iter(stopping)).option}, "
                "or --drop-constant to leave out every such column."
            )

    def _check_feature(self, column: Column) -> None:
        source, option = self.table.source, column.option
        if not self.is_text(column):
            self.table.check_numbers(column, f" Or add --drop {option}, or --keep {option} if it holds categories.")
        elif (levels := len(column.words.spellings)) > MAX_LEVELS:
            raise InputError(
                f"{source}: {column} has {levels:,} different texts, past the limit of {MAX_LEVELS:,}. "
                f"Add --drop {option}."
            )
        if self.y is None or column in self._kept:
            return
        if leaks.gives_label_away(column, self.y, self.people.codes, tries=len(self.features)):
            raise InputError(
                f"{source}: {column} gives the label away by itself. Add --drop {option}, or --keep {option} "
                "if it really is known before the diagnosis."
            )
