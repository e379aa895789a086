"""The file in which a fitted model of any kind is kept: JSON, with a version and a checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from statwright.core import words
from statwright.core.errors import StatwrightError
from statwright.core.files import write_atomically
from statwright.core.spelling import option
from statwright.models.absorbed import stored as absorbed
from statwright.models.absorbed.model import AbsorbedModel
from statwright.models.clusters import stored as clusters
from statwright.models.clusters.model import ClusterModel
from statwright.models.documents import require
from statwright.models.learned import stored as learned
from statwright.models.learned.learner import TrainedLearner
from statwright.models.mixed import stored as mixed
from statwright.models.mixed.model import MixedModel
from statwright.models.model import Model
from statwright.models.regression import stored as regression
from statwright.models.regression.model import RegressionModel
from statwright.models.survival import stored as cox
from statwright.models.survival.model import CoxModel

FORMAT = 1
_MARK = "statwright model"
# Each kind's module has ``to_document`` and ``from_document``.
_KINDS = {
    CoxModel.kind: cox,
    RegressionModel.kind: regression,
    MixedModel.kind: mixed,
    AbsorbedModel.kind: absorbed,
    TrainedLearner.kind: learned,
    ClusterModel.kind: clusters,
}
# What reading a document of the wrong shape can raise.
_FAULTS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def _checksum(model: Any) -> str:
    return hashlib.sha256(
        json.dumps(model, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()


def as_stored(model: Model) -> Model:
    """The model as its file would give it back, so that both predict the same rows."""
    form = _KINDS[model.kind]
    return form.from_document(form.to_document(model))


def save_model(model: Model, path: Path) -> None:
    data = _KINDS[model.kind].to_document(model)
    heading = {"type": _MARK, "format": FORMAT, "kind": model.kind}
    document = heading | {"sha256": _checksum(data), "model": data}
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1)
    write_atomically(path, f"{text}\n".encode())


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as file:
            start = file.read(4096)
            # A table that is given in the model's place may be huge.
            if _MARK.encode() not in start:
                makers = " or ".join(
                    option("save", of=verb) for verb in ("regress", "learn", "cluster")
                )
                raise StatwrightError(
                    f"{path} is not a Statwright model. Make one with {makers}, and name it "
                    "before the table."
                )
            document = json.loads(start + file.read())
        if document["format"] != FORMAT:
            raise StatwrightError(
                f"{path} holds a model in format {document['format']}, and this version reads "
                f"format {FORMAT}. Upgrade Statwright to open it."
            )
        require(
            document["sha256"] == _checksum(document["model"]),
            "its contents do not match its checksum",
        )
        if (kind := str(document["kind"])) not in _KINDS:
            raise StatwrightError(
                f"{path} holds a model of the kind {words.quoted(kind)}, which this version cannot "
                "apply. Upgrade Statwright to open it."
            )
        return _KINDS[kind].from_document(document["model"])
    except StatwrightError:
        raise
    except OSError as error:
        raise StatwrightError(f"Cannot open the file {path}: {error.strerror}.") from error
    except _FAULTS as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> StatwrightError:
    cause = f"it has no field {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
    if isinstance(error, json.JSONDecodeError):
        cause = f"its JSON breaks off or goes wrong at line {error.lineno:,}"
    return StatwrightError(f"The model file {path} is damaged: {cause}. Fit and save it again.")
