"""Blobs come back from each store, and from a worker's cache, as they were saved."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psutil
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from tests.servers import RedisServer
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.keys import BLOBS, job_key
from textcomb_workers.cluster.store.base import DRAFT_SECONDS, BlobMissing, Draft
from textcomb_workers.cluster.store.cache import BATCH, Cache
from textcomb_workers.cluster.store.in_files import FileStore
from textcomb_workers.cluster.store.in_redis import RedisStore
from textcomb_workers.cluster.store.locations import locate
from textcomb_workers.engine import parts


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server, closing(Broker(server.url)) as broker:
        yield broker


JOB = "0123456789"


@pytest.fixture(params=["redis", "folder", "s3"])
def store(request, broker, tmp_path):
    if request.param == "redis":
        return RedisStore(broker, JOB)
    url = request.getfixturevalue("s3").url if request.param == "s3" else tmp_path / "store"
    return FileStore.begin(broker, JOB, locate(url), 60).store


@pytest.fixture(scope="module")
def in_redis(broker):
    return RedisStore(broker, JOB)


def save(store, blob, others=None):
    draft = Draft(store)
    draft.put((others or {}) | {"blob/0": blob})
    store.broker.redis.hset(job_key(JOB, BLOBS), mapping=draft.manifests)
    return draft


def stored_bytes(draft):
    return sum(len(part) for pack in draft.parts for part in draft.store.broker.redis.hvals(pack))


def read(store):
    return store.read_copy("blob/0", store.find("blob/0")[0])


@pytest.fixture(params=["direct", "cached"])
def round_trip(request, store, tmp_path):
    def there_and_back(blob):
        save(store, blob, {"blob/1": {"before": np.ones(8_000_001, np.uint8)}})  # so it spans two S3 objects
        return read(store) if request.param == "direct" else Cache(tmp_path / "cache").load(store, "blob/0")

    return there_and_back


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_any_array_keeps_its_type_shape_and_bytes(in_redis, array):
    save(in_redis, {"odd": np.ones(3, np.uint8), "array": array})
    loaded = read(in_redis)["array"]
    assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_arrays_have_the_flags_that_kernels_were_compiled_for(round_trip):
    grid = np.arange(600_000, dtype=np.float64).reshape(-1, 6)
    blob = {
        "odd": np.ones(3, np.uint8),
        "grid": grid,
        "column": grid[:, 1],
        "none": grid[:0],
        "fortran": grid.T,
    }
    loaded = round_trip(blob)
    for name, array in loaded.items():
        np.testing.assert_array_equal(array, blob[name])
        assert array.flags.writeable and array.flags.aligned
        assert array.flags.f_contiguous if name == "fortran" else array.flags.c_contiguous


def test_arrow_and_json_values_keep_their_types(round_trip):
    table = pa.table({"text": ["a", None, "żółw"], "tags": [[1], [], None]})
    blob = {
        "table": pa.concat_tables([table, table]).slice(1, 4),
        "no_rows": table.slice(0, 0),
        "array": pa.array(["a", "bc", "d"], pa.large_string()).slice(1),
        "empty": pa.array([], pa.large_string()),
        "chunks": pa.chunked_array([[1], [2, 3]]),
        "codes": pa.chunked_array([pa.array([word]).dictionary_encode() for word in "ab"]),
        "json": {"words": ["ñ"], "none": None, "share": 0.1, "far": float("inf")},
        "count": 3,
    }
    loaded = round_trip(blob | {"count": np.int64(3)})
    assert loaded == blob
    assert list(map(type, loaded.values())) == list(map(type, blob.values()))


def test_a_blob_may_be_empty(round_trip):
    assert round_trip({}) == {}


def test_objects_are_refused_rather_than_pickled(in_redis):
    for value in (np.array([object()]), object(), {"nested": np.arange(3)}):
        with pytest.raises(TypeError):
            save(in_redis, {"value": value})


def test_a_slice_leaves_its_parent_behind(in_redis):
    parent = pa.array([os.urandom(50).hex() for _ in range(20_000)])
    for start in (0, 10_000):
        piece = parent.slice(start, 10)
        assert stored_bytes(save(in_redis, {"array": piece, "table": pa.table({"text": piece})})) < 4000


def test_large_values_are_split_and_compressed_where_it_pays(in_redis):
    noise = np.random.default_rng(0).integers(0, 256, 5_000_000, np.uint8)
    draft = save(in_redis, {"noise": noise, "zeros": np.zeros(40_000_000, np.uint8)})
    assert len(noise) < stored_bytes(draft) < 1.01 * len(noise)
    assert max(size for _, size, _ in json.loads(draft.manifests["blob/0"])["parts"]) <= 1 << 20
    assert all(0 < in_redis.broker.redis.ttl(pack) <= DRAFT_SECONDS for pack in draft.parts)


@pytest.mark.parametrize("limit", [2, 3000, 70_000, 1 << 31])
def test_ids_of_any_range_come_back(in_redis, limit):
    ids = np.random.default_rng(0).integers(-1, limit, 700_001, np.int32)
    save(in_redis, {"ids": ids})
    np.testing.assert_array_equal(read(in_redis)["ids"], ids, strict=True)
    methods = {method for *_, method in in_redis.find("blob/0")[0]["parts"]}
    assert methods == {{2: "zstd", 1 << 31: "none"}.get(limit, "halves")}


def test_a_machine_fetches_a_blob_once_and_no_reader_changes_the_copy(in_redis, tmp_path):
    noise = np.random.default_rng(0).random(1_000_000)
    draft = save(in_redis, {"noise": noise})
    Cache(tmp_path).load(in_redis, "blob/0")["noise"][:] = 0
    in_redis.discard(draft)
    np.testing.assert_array_equal(Cache(tmp_path).load(in_redis, "blob/0")["noise"], noise)
    Cache(tmp_path).keep_only({JOB: {"another"}})
    with pytest.raises(BlobMissing):
        Cache(tmp_path).load(in_redis, "blob/0")


def test_readers_at_once_and_after_a_dead_one_all_get_the_blob(in_redis, tmp_path):
    noise = np.random.default_rng(0).random(1_000_000)
    save(in_redis, {"noise": noise})
    abandoned = tmp_path / JOB / "blob" / "blob%2F0.part"
    abandoned.parent.mkdir(parents=True)
    abandoned.touch()
    os.utime(abandoned, (0, 0))
    with ThreadPoolExecutor(4) as pool:
        for blob in pool.map(Cache(tmp_path).load, [in_redis] * 4, ["blob/0"] * 4):
            np.testing.assert_array_equal(blob["noise"], noise)


def test_a_full_disk_costs_only_the_copy(in_redis, tmp_path, monkeypatch):
    save(in_redis, {"count": 3, "large": np.ones(100_000)})
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    assert Cache(tmp_path).load(in_redis, "blob/0")["count"] == 3
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_many_blobs_come_in_their_order_and_a_missing_one_is_named(store, tmp_path):
    names = [f"many/{number}" for number in range(2 * BATCH + 1)]
    save(store, {}, {name: {"name": name} for name in names})
    cache = Cache(tmp_path / "cache")
    assert [blob["name"] for blob in cache.fetch(store, names[::-1])] == names[::-1]
    with pytest.raises(BlobMissing, match="many/none"):
        list(cache.fetch(store, [names[0], "many/none", names[1]]))


def test_parts_are_joined_once_for_a_machine(store, tmp_path):
    pieces = [np.arange(start, start + 100_000) for start in (0, 100_000)]
    draft = save(store, {"ids": pieces[0]}, {"blob": parts.marker(2), "blob/1": {"ids": pieces[1]}})
    cache = Cache(tmp_path / "cache")
    np.testing.assert_array_equal(cache.load(store, "blob")["ids"], np.arange(200_000))
    store.discard(draft)
    np.testing.assert_array_equal(cache.load(store, "blob")["ids"], np.arange(200_000))


def test_a_blob_in_a_folder_is_mapped_where_it_lies_and_is_not_believed_if_cut_short(broker, tmp_path):
    store = FileStore.begin(broker, JOB, locate(tmp_path / "store"), 60).store
    (path,) = (tmp_path / "store" / name for name in save(store, {"ones": np.ones(1_000_000)}).files)
    loaded = Cache(tmp_path / "cache").load(store, "blob/0")["ones"]
    assert str(path) in [region.path for region in psutil.Process().memory_maps()]
    assert not (tmp_path / "cache").exists()
    loaded[:] = 0
    assert read(store)["ones"].all()
    del loaded
    os.truncate(path, 4_000_000)
    for load in (store.read, store.read_copy):
        with pytest.raises(BlobMissing, match=str(tmp_path)):
            load("blob/0", store.find("blob/0")[0])
