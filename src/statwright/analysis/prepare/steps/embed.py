"""Turning free text into a few dense number columns."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl

from statwright.analysis.prepare import cells
from statwright.analysis.prepare.facts import FittingSample, TableFacts
from statwright.analysis.prepare.sentence_encoder import SentenceModel
from statwright.analysis.prepare.sheet import MOST_NEW_COLUMNS, Sheet
from statwright.analysis.prepare.step import EachColumn, methods, require
from statwright.core.errors import StatwrightError
from statwright.core.findings import Finding
from statwright.core.options import Address
from statwright.numerics.arrays import DEFAULT_SEED, Floats

_MOST_WORDS, _USUAL_DIMENSIONS = 20_000, 768


@dataclass(frozen=True)
class Topics:
    """Each word's inverse document frequency, and a row of loadings for each dimension."""

    words: Sequence[str]
    idf: Floats
    loadings: Floats
    sampled: FittingSample | None = None


@dataclass(frozen=True)
class Embedding:
    """A sentence model's ``commit`` and the ``sha256`` of its weights are for the replay."""

    topics: Topics | None = None
    sha256: str | None = None
    commit: str | None = None


def _counter(**options: Any) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(lowercase=True, token_pattern=r"\b\w\w+\b", dtype=np.float64, **options)


def _tf_idf(counts: Any, idf: Floats) -> Any:
    from sklearn.preprocessing import normalize

    return normalize(counts.multiply(idf).tocsr())


class Embed(EachColumn[Embedding]):
    """Replace text by NAME_1, NAME_2 and so on: the SVD of its TF-IDF, or a sentence model.

    ``model`` is a folder, or a name on the Hugging Face hub, which is then downloaded at
    its ``revision``: a commit, tag or branch.
    """

    types = ("text",)
    _: KW_ONLY
    method: Literal["tfidf", "sentence"] = "tfidf"
    dimensions: int = 16
    model: Annotated[str | None, Address()] = None
    revision: str | None = None

    goes_with = methods(dimensions="tfidf", model="sentence", revision="sentence")
    open_ended = True

    def check(self) -> None:
        require(self.method == "tfidf" or bool(self.model), "it needs the option model.")
        most = MOST_NEW_COLUMNS
        require(0 < self.dimensions <= most, f"dimensions runs from 1 to {most:,}.")

    def n_new_columns(self, learned: Mapping[str, Embedding]) -> int:
        return len(learned) * (_USUAL_DIMENSIONS if self.model else self.dimensions)

    def learn(self, facts: TableFacts, name: str) -> Embedding:
        if self.model:
            model = SentenceModel.named(self.model, self.revision)
            return Embedding(sha256=model.sha256, commit=model.commit)
        from scipy.sparse.linalg import svds

        sheet, sampled = TableFacts(facts.sheets.cases()).donors([name], ())
        counter = _counter(max_features=_MOST_WORDS)
        try:
            counts = counter.fit_transform(cells.as_text(sheet[name]))
        except ValueError as error:
            raise StatwrightError(f"{name} has no words to learn from.") from error
        most = min(counts.shape) - 1
        require(self.dimensions <= most, f"{name} has texts and words for {most} dimensions only.")
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices)))
        _, sizes, loadings = svds(_tf_idf(counts, idf), self.dimensions, rng=DEFAULT_SEED)
        loadings = loadings[np.argsort(-sizes)]
        largest = np.take_along_axis(loadings, abs(loadings).argmax(axis=1)[:, None], axis=1)
        known = counter.get_feature_names_out().tolist()
        return Embedding(Topics(known, idf, loadings * np.sign(largest), sampled))

    def change(self, sheet: Sheet, name: str, learned: Embedding) -> Sheet:
        labels = cells.as_labels(sheet[name])
        texts, codes = cells.levels_of(labels).to_list() or [""], labels.to_physical()
        if topics := learned.topics:
            if topics.sampled:
                sheet = sheet.noting(topics.sampled.finding(name, "the words and topics come from"))
            counts = _counter(vocabulary=topics.words).transform(texts)
            vectors = _tf_idf(counts, topics.idf) @ topics.loadings.T
            blank = pl.Series(np.diff(counts.indptr) == 0).gather(codes).fill_null(False)
            message = f"{name} has none of the fitted words, and gets 0 in every new column."
            sheet = sheet.noting(
                Finding("unseen_words", "note", message, (name,)), blank.to_numpy()
            )
        else:
            model = SentenceModel.named(str(self.model), learned.commit)
            require(model.sha256 == learned.sha256, f"{self.model} has changed since the fit.")
            vectors, cut = model.embedded(texts)
            long = pl.Series(cut).gather(codes).fill_null(False).to_numpy()
            message = f"{name} is too long for the model, which read only its start."
            sheet = sheet.noting(Finding("text_cut", "note", message, (name,)), long)
        new = [(f"{name}_{i}", pl.Series(one).gather(codes)) for i, one in enumerate(vectors.T, 1)]
        return sheet.add(new, after=name).without([name])
