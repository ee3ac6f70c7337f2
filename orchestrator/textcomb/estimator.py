"""textcomb as a scikit-learn estimator. Nothing else in textcomb imports scikit-learn."""

import re
from typing import Any, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textcomb import api
from textcomb.results.queries import read_all
from textcomb_workers.numerics.products import with_unit_rows
from textcomb_workers.text.rows import texts_of
from textcomb_workers.weights.new_texts import weigh_new

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError("TextClusterer needs scikit-learn: pip install scikit-learn") from error


class _Url(str):
    """scikit-learn prints an estimator's parameters, and a URL may hold a password."""

    def __repr__(self) -> str:
        return repr(re.sub(r"(?<=://).*@", "***@", self))


class TextClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """The parameters are the options of `textcomb.run`, and None leaves an option at its default.

    `X` is whatever `run` takes. After `fit`, `result_` is the `Result` and `labels_` has each text's
    cluster, or -1 for a text with no word to compare.
    """

    def __init__(
        self,
        clusters: int | None = None,
        *,
        text_column: Any = None,
        id_column: str | None = None,
        label_column: str | None = None,
        language: str | None = None,
        clean: bool | None = None,
        correct: bool | None = None,
        corrections: Any = None,
        stop_words: Any = None,
        terms: str | None = None,
        fuzzy: float | None = None,
        idf_floor: float | None = None,
        measure: str | None = None,
        neighbours: int | None = None,
        all_pairs: float | None = None,
        threshold: float | None = None,
        map: Any = None,
        model: str | None = None,
        recipe: str | None = None,
        row_scale: str | None = None,
        schedule: str | None = None,
        seed: int | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        partition: str | None = None,
        cores: int | None = None,
        jobs: int | None = None,
        broker: str | None = None,
        store: str | None = None,
    ) -> None:
        # scikit-learn finds the parameters in this signature, and wants each kept as it was given.
        for name, value in list(locals().items()):
            if name != "self":
                setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        is_url = name in ("broker", "store") and type(value) is str
        super().__setattr__(name, _Url(value) if is_url else value)

    def fit(self, X: Any, y: Any = None, embeddings: Any = None) -> Self:
        self.result_ = api.run(_rows(X), embeddings=embeddings, **self._given(*self.get_params()))
        self.labels_ = self.result_.groups()
        self._n_features_out = len(self.result_.sizes)
        return self

    def predict(self, X: Any, embeddings: Any = None) -> np.ndarray:
        return self._assigned(X, embeddings)["cluster"].fill_null(-1).to_numpy()

    def score(self, X: Any, y: Any = None, embeddings: Any = None) -> float:
        """The texts' mean `fit`. It grows with the map, so choose `clusters` by labels if you have any."""
        return float(self._assigned(X, embeddings)["fit"].fill_null(0).to_numpy().mean())

    def transform(self, X: Any) -> np.ndarray:
        """[texts, clusters]: the cosine distance from each text's weights to each cluster's mean."""
        check_is_fitted(self)
        result, texts = self.result_, texts_of(*read_all(self.result_, _rows(X), {}))
        weights = with_unit_rows(weigh_new(texts, result.model, result.settings))
        rows = np.flatnonzero(self.labels_ >= 0)
        shape = self._n_features_out, len(self.labels_)
        members = csr_array((np.ones(len(rows), np.float32), (self.labels_[rows], rows)), shape)
        centres = with_unit_rows(members @ with_unit_rows(result.tfidf))
        return np.maximum(1 - (weights[:, : centres.shape[1]] @ centres.T).toarray(), 0)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags

    def _assigned(self, X: Any, embeddings: Any) -> pa.Table:
        check_is_fitted(self)
        return self.result_.assign(_rows(X), embeddings=embeddings, **self._given("jobs", "broker", "store"))

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(self, name)) is not None}


def _rows(given: Any) -> Any:
    """scikit-learn's transformers pass one column on as an array of n x 1."""
    return given[:, 0] if isinstance(given, np.ndarray) and given.shape[1:] == (1,) else given
