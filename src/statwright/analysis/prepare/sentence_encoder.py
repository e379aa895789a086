"""A sentence model in ONNX form, which holds weights and no code."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from statwright.core.errors import StatwrightError
from statwright.core.progress import announce, track
from statwright.numerics.arrays import Flags, Floats

_FILES = ("onnx/model.onnx", "tokenizer.json")
_MOST_TOKENS, _BATCH = 256, 32


@dataclass(frozen=True)
class SentenceModel:
    session: Any
    tokenizer: Any
    sha256: str

    @staticmethod
    @lru_cache(maxsize=1)
    def named(name: str) -> "SentenceModel":
        """From a folder, or else from the Hugging Face hub."""
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download
            from tokenizers import Tokenizer
        except ImportError as error:
            message = 'a sentence model needs: pip install "statwright[embed]"'
            raise StatwrightError(message) from error
        announce(f"Loading {name}")
        folder = Path(name).expanduser()
        try:
            weights, vocabulary = (
                folder / file if folder.is_dir() else Path(hf_hub_download(name, file))
                for file in _FILES
            )
            tokenizer = Tokenizer.from_file(str(vocabulary))
            session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
        # These libraries' errors share no narrower class.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise StatwrightError(
                f"cannot load the model {name}, which needs {' and '.join(_FILES)}: {reason}."
            ) from error
        tokenizer.enable_truncation(_MOST_TOKENS)
        tokenizer.enable_padding()
        with weights.open("rb") as file:
            return SentenceModel(
                session, tokenizer, hashlib.file_digest(file, "sha256").hexdigest()
            )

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
        encoded = self.tokenizer.encode_batch(texts)
        mask = np.array([one.attention_mask for one in encoded])
        ids = np.array([one.ids for one in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        tokens = self.session.run(None, {i.name: inputs[i.name] for i in self.session.get_inputs()})
        sums = np.einsum("btd,bt->bd", tokens[0], mask, dtype=np.float64)
        cut = np.array([bool(one.overflowing) for one in encoded])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True), cut
