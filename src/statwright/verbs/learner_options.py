"""The settings of the models of ``learn``."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from statwright.core.options import Group, Range
from statwright.verbs.options import RowOptions

_SETTINGS = Group("Settings of the models")
_Counts = Annotated[Sequence[int] | int, _SETTINGS]
_Amounts = Annotated[Sequence[float] | float, Range(1e-9, 1e9), _SETTINGS]
_TUNED = " Several are chosen among, as they are by default."


class LearnerOptions(RowOptions, total=False):
    """A setting that is not given is tuned, or has a usual value."""

    k: Annotated[_Counts, Range(1), "For knn, the number of neighbours." + _TUNED]
    kernel: Annotated[
        Literal["radial", "linear"], _SETTINGS, "For svm. A linear one has its margin drawn."
    ]
    cost: Annotated[
        _Amounts, "For svm and logistic, C: the higher, the closer the fit to the rows." + _TUNED
    ]
    gamma: Annotated[
        float,
        Range(above=0),
        _SETTINGS,
        "For a radial svm, how fast closeness falls with distance.",
    ]
    penalty: Annotated[_Amounts, "For linear, the ridge penalty." + _TUNED]
    smoothing: Annotated[_Amounts, "For naive-bayes, the variance that is added." + _TUNED]
    depth: Annotated[_Counts, Range(1, 50), "For any model of trees, their depth." + _TUNED]
    leaf: Annotated[int, Range(1), _SETTINGS, "For any model of trees, the fewest rows in a leaf."]
    trees: Annotated[
        int, Range(1, 2000), _SETTINGS, "For forest and bagging, how many. By default, 100."
    ]
    rounds: Annotated[_Counts, Range(1, 5000), "For boosting, the number of rounds." + _TUNED]
    learning_rate: Annotated[
        float,
        Range(above=0, high=1),
        _SETTINGS,
        "For boosting, each round's step. By default, 0.1.",
    ]
    hidden: Annotated[
        _Counts, Range(1, 1000), "For network, the units in each hidden layer. By default, 16."
    ]
    decay: Annotated[_Amounts, "For network, the weight decay." + _TUNED]


def settings_in(options: LearnerOptions) -> dict[str, Any]:
    """Those that were given. One that may have several values has a tuple of them."""
    single = ("kernel", "gamma", "leaf", "trees", "learning_rate")
    return {
        name: value if name in single or isinstance(value, tuple) else (value,)
        for name, value in options.items()
        if name not in RowOptions.__annotations__ and value not in (None, ())
    }
