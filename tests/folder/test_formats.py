"""Folders that releases wrote must go on opening. Never rewrite these archives; add one for a new format.

Each is `textcomb run --clusters 4 --label-column topic --all-pairs 0.6` on every fifth row of the sample.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

import textcomb
from textcomb import InputError
from textcomb.folder.manifest import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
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


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "out")
    return tmp_path / "out"


def test_a_released_folder_can_be_edited(released, command):
    before = textcomb.load(released)
    assert command("edit", released, "merge", 0, 1).code == 0
    assert len(textcomb.load(released).clusters) == 3 and not list(released.glob("model/*.npy"))
    assert command("edit", released, "undo").code == 0
    after = textcomb.load(released)
    assert (after.documents, after.clusters, after.pairs) == (before.documents, before.clusters, before.pairs)


def test_format_1_had_no_checksums_but_a_half_lost_model_file_is_refused(released):
    for path in released.glob("model/*"):
        sound = path.read_bytes()
        path.write_bytes(sound[: len(sound) // 2].ljust(len(sound), b"\0"))
        # Which language each word suggests follows from no other file. Zeros there suggest none.
        if path.read_bytes() != sound and path.name != "spelling.leans.npy":
            with pytest.raises(InputError, match="damaged"):
                print(path.name, textcomb.load(released))
        path.write_bytes(sound)


def test_no_flipped_index_of_format_1_reaches_a_kernel(released):
    for path in released.glob("model/*.npy"):
        sound = np.load(path)
        if sound.size and sound.dtype in (np.int32, np.int64) and path.name != "spelling.counts.npy":
            flipped = sound.copy()
            flipped[len(sound) // 2] ^= 1 << 24
            np.save(path, flipped)
            with pytest.raises(InputError, match="damaged"):
                print(path.name, textcomb.load(released))
            np.save(path, sound)
