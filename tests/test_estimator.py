"""TextClusterer among scikit-learn's own tools."""

import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.conftest import TICKETS
from textcomb import TextClusterer
from textcomb.cli.run import run

FRAME = pd.read_csv(TICKETS).sample(frac=1, random_state=0)
TOPICS = FRAME["topic"].fillna("none")


@pytest.fixture(scope="module")
def model():
    return TextClusterer(clusters=6).fit(FRAME["text"])


def test_its_parameters_are_the_options_of_run():
    files = {"inputs", "output", "overwrite", "report_texts", "embeddings"}
    files |= {"encoding", "per", "sheet", "delimiter", "header_row", "lenient"}
    assert {option.name for option in run.params} - files <= set(TextClusterer().get_params())
    assert clone(TextClusterer(5, stop_words=["a"])).set_params(seed=2).get_params()["stop_words"] == ["a"]


def test_labels_predictions_and_distances_agree(model):
    assert model.labels_.tolist() == model.result_.to_pandas()["cluster"].fillna(-1).tolist()
    assert np.array_equal(model.predict(FRAME["text"]), model.labels_)
    assert np.mean(model.transform(FRAME["text"]).argmin(axis=1) == model.labels_) > 0.95
    assert model.predict(["", "the"]).tolist() == [-1, -1] and (model.transform(["zzz"]) == 1).all()
    assert model.score(FRAME["text"]) > model.score(["the moon is a cheese", "delivery of violins"])


def test_it_survives_joblib(model, tmp_path):
    joblib.dump(model, tmp_path / "model.joblib")
    for mode in (None, "r"):
        loaded = joblib.load(tmp_path / "model.joblib", mmap_mode=mode)
        assert loaded.predict(["I forgot my pasword"]) == model.predict(["I forgot my pasword"])


def test_pipelines_and_grid_search():
    texts = make_pipeline(SimpleImputer(strategy="constant", fill_value=""), TextClusterer(6))
    features = make_column_transformer((texts, ["text"])).set_output(transform="pandas")
    assert (
        make_pipeline(features, StandardScaler(), LogisticRegression())
        .fit(FRAME, TOPICS)
        .score(FRAME, TOPICS)
        > 0.9
    )
    search = GridSearchCV(TextClusterer(), {"clusters": [2, 6]}, scoring="adjusted_rand_score", cv=2)
    assert search.fit(FRAME["text"], TOPICS).best_params_ == {"clusters": 6}


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        TextClusterer().predict(["a text"])


def test_nothing_else_needs_scikit_learn():
    script = (
        "import sys; sys.modules['sklearn'] = None\n"
        f"from textcomb import *; import textcomb; print(run({str(TICKETS)!r})); textcomb.TextClusterer"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (
        done.stderr.splitlines()[-1]
        == "ImportError: TextClusterer needs scikit-learn: pip install scikit-learn"
    )
    assert "300 rows" in done.stdout


def test_no_password_is_printed():
    model = clone(TextClusterer(broker="redis://:sesame@host/0")).set_params(store="s3://key:sesame@bucket")
    assert "sesame" not in repr(make_pipeline(model)) + model._repr_html_()
    assert model.broker == "redis://:sesame@host/0"
