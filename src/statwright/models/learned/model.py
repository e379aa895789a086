"""A whole model: the preparation of raw rows, and the predictor that follows it."""

import numpy as np

from statwright.core.frozen import frozen
from statwright.models.learned.predictors import Predictor
from statwright.models.learned.preparation import FeatureEncoder, prepared
from statwright.numerics.arrays import Floats, Ints


@frozen(eq=False)
class LearnedModel:
    """A number is learned in standard units, which ``centre`` and ``scale`` undo.

    ``places`` gives the class of each output, where the training rows lacked some of ``size``.
    """

    encoders: tuple[FeatureEncoder, ...]
    predictor: Predictor
    size: int
    places: tuple[int, ...]
    centre: float = 0.0
    scale: float = 1.0

    def predict(self, raw: Floats) -> Floats:
        """A column of chances for each class, or one column for a number."""
        return self.predict_prepared(prepared(self.encoders, raw))

    def predict_prepared(self, x: Floats) -> Floats:
        found = np.zeros((len(x), self.size))
        found[:, self.places] = self.centre + self.scale * self.predictor.predict(x)
        return found if self.size == 1 else np.clip(found, 0, 1)


def called(chances: Floats, threshold: float | None) -> Ints:
    """The likeliest class; or of two, the event if its chance reaches the threshold."""
    if chances.shape[1] > 2:
        return chances.argmax(axis=1)
    return (chances[:, 1] >= (threshold or 0.5)).astype(np.intp)
