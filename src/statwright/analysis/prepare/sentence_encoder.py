"""A sentence model in ONNX form, which holds weights and no code."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.extras import missing_extra
from statwright.core.progress import announce, track
from statwright.numerics.arrays import Flags, Floats

_WEIGHTS, _VOCABULARY = "onnx/model.onnx", "tokenizer.json"
_MOST_TOKENS, _BATCH = 256, 32
# A name on the hub can come to hold other weights, so the manual's model is taken at one commit.
_TESTED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}


@dataclass(frozen=True)
class SentenceModel:
    """``commit`` is that of the hub's files, and None for a folder."""

    session: Any
    tokenizer: Any
    sha256: str
    commit: str | None

    @staticmethod
    @lru_cache(maxsize=1)
    def named(name: str, revision: str | None = None) -> "SentenceModel":
        """From a folder, or else from the Hugging Face hub."""
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Padding, Tokenizer
        except ImportError as error:
            raise missing_extra("embed", "a sentence model") from error
        announce(f"Loading {name}")
        folder, commit = Path(name).expanduser(), None
        try:
            if not folder.is_dir():
                wanted = revision or _TESTED.get(name)
                # The hub keeps a commit's files in a folder that is named after it.
                folder = Path(hf_hub_download(name, _VOCABULARY, revision=wanted)).parent
                commit = folder.name
                hf_hub_download(name, _WEIGHTS, revision=commit)
            weights, editable = folder / _WEIGHTS, Tokenizer.from_file(folder / _VOCABULARY)
            editable.padding = Padding()
            tokenizer = editable.compile()
            session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        # These libraries' errors share no narrower class.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise StatwrightError(
                f"cannot load the model {name}, which needs {_WEIGHTS} and {_VOCABULARY}: {reason}."
            ) from error
        with weights.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        return SentenceModel(session, tokenizer, sha256, commit)

    def embedded(self, texts: list[str]) -> tuple[Floats, Flags]:
        """The mean of each text's token vectors, at length 1; and which texts were cut short."""
        order = np.argsort(list(map(len, texts)))
        starts = range(0, len(texts), _BATCH)
        parts = [
            self._batch([texts[i] for i in order[start : start + _BATCH]])
            for start in track(starts, "Embedding", len(starts))
        ]
        vectors, cut = (np.concatenate(one)[np.argsort(order)] for one in zip(*parts, strict=True))
        return vectors, cut

    def _batch(self, texts: list[str]) -> tuple[Floats, Flags]:
        from tokenizers import Truncation

        encoded, longer = (
            self.tokenizer.encode_batch(texts, truncation=Truncation(most))
            for most in (_MOST_TOKENS, _MOST_TOKENS + 1)
        )
        mask = np.array([one.attention_mask for one in encoded])
        ids = np.array([one.ids for one in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        tokens = self.session.run(None, {i.name: inputs[i.name] for i in self.session.get_inputs()})
        sums = np.einsum("btd,bt->bd", tokens[0], mask, dtype=np.float64)
        cut = np.array([sum(one.attention_mask) > _MOST_TOKENS for one in longer])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True), cut
