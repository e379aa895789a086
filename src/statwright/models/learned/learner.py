"""A learned model with what it takes to apply it to a new table. This needs no scikit-learn."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import field, replace
from typing import ClassVar

import numpy as np

from statwright.core import words
from statwright.core.findings import Finding
from statwright.core.frozen import frozen
from statwright.models.design import Columns, Usual, Variable
from statwright.models.learned.model import LearnedModel, called
from statwright.models.learned.preparation import MOST_LEVELS, FeatureEncoder
from statwright.models.model import ModelInput, label_columns
from statwright.numerics.arrays import Floats


@frozen(eq=False)
class TrainedLearner:
    """A ``Model``. ``ranges`` has the least and greatest training value of each number or date.

    ``usual`` has for each feature what its variable's field of that name has.
    """

    kind: ClassVar[str] = "learner"
    width: ClassVar[int] = 500

    model: LearnedModel
    target: str
    levels: tuple[str, ...]
    threshold: float | None
    ranges: Mapping[str, tuple[float, float]]
    description: str
    beats_baseline: bool
    usual: Mapping[str, Usual] = field(default_factory=dict)

    @property
    def inputs(self) -> list[ModelInput]:
        return list(map(self._input, self.model.encoders))

    def _input(self, encoder: FeatureEncoder) -> ModelInput:
        column = encoder.column
        variable = Variable(column.name, "category", encoder.levels)
        if not column.is_labelled:
            variable = Variable.ranging(
                column.name, column.type, *self.ranges[column.name], column.unit
            )
        variable = replace(variable, usual=self.usual.get(column.name, ()))
        # A model with the most levels has met rarer ones too, and has learned what to do with them.
        bounded = len(encoder.codes) < MOST_LEVELS and not encoder.cyclic
        return ModelInput(variable, bounded, "expected" if encoder.marks_gaps else "filled")

    def predict(self, columns: Columns, n: int, level: float) -> dict[str, Floats]:
        raw = np.column_stack([e.raw(columns[e.column.name]) for e in self.model.encoders])
        found = self.model.predict(raw) if n else np.empty((0, self.model.size))
        if not self.levels:
            return {"predicted": found[:, 0]}
        return label_columns(self.levels, called(found, self.threshold), found.T)

    def notes(self, level: float, given: Collection[str]) -> Iterator[str]:
        yield f"Model: {self.description}."
        if self.threshold and self.levels:
            event = words.quoted(self.levels[1])
            yield f"A row is called {event} when its chance is {self.threshold:g} or more."
        elif self.levels:
            yield "The predicted label is the likeliest one."

    def findings(self) -> Iterator[Finding]:
        if not self.beats_baseline:
            message = "When it was tested, this model did not clearly beat a guess."
            yield Finding("no_better_than_baseline", "caution", message)
