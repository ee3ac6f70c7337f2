"""Folders that releases wrote must go on opening. Never rewrite these archives; add one for a new format.

Each is `textcomb run --clusters 4 --label-column topic --all-pairs 0.6` on every fifth row of the sample.
"""

import shutil
from pathlib import Path

import pytest

import textcomb


@pytest.mark.parametrize("version", [1])
def test_a_released_folder_opens_whole(version, tmp_path, command):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{version}.zip"), tmp_path)
    result = textcomb.load(tmp_path)
    assert len(result.documents) == len(result.export()) == result.tfidf.shape[0] == 60
    assert len(result.clusters) == 4 and len(result.neighbours) > 60 and result.pairs is not None
    assert result.assign(result.texts)["cluster"] == result.documents["cluster"]
    assert "password" in result.similar("I forgot my pasword")["shared"][0].as_py()
    assert result.assign(["please reset my password"])["status"].to_pylist() == ["ok"]
    assert command("recut", tmp_path, "--clusters", 2).code == 0
    assert len(textcomb.load(tmp_path).clusters) == 2
