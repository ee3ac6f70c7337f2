import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from tests.cluster import toy
from tests.servers import RedisServer, S3Server, Worker
from textcomb.execution.cluster.collect import collect, connect
from textcomb.execution.cluster.upload import upload
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import read_status
from textcomb_workers.pipelines import PIPELINES

TOY_WORKER = [sys.executable, "-m", "celery", "-A", "tests.cluster.toy", "worker", "--without-mingle"]


class ToyCluster:
    """A Redis, the workers that a test starts, and jobs of the toy pipeline."""

    def __init__(self, folder, stack, *options, durable=False):
        self.folder, self.stack = folder, stack
        self.redis = stack.enter_context(RedisServer(folder, *options, durable=durable))
        self.broker = stack.enter_context(closing(connect(self.redis.url)))
        self.ledger = Ledger(self.broker)
        self.attempt_logs = {}

    def worker(self, name, concurrency=1, command=TOY_WORKER, url=None, **env):
        command = [*command, "--hostname", f"{name}@%h", "--concurrency", concurrency]
        worker = Worker(
            url or self.redis.url, self.folder, name, command=command, env={"TOY_WORKER": 1} | env
        )
        return self.stack.enter_context(worker).ready()

    def submit(self, rows, **options):
        attempt_log = self.folder / f"attempt_log-{len(self.attempt_logs)}"
        attempt_log.mkdir(exist_ok=True)
        job = upload(self.ledger, toy.request(rows, attempt_log), **options)
        self.attempt_logs[job] = attempt_log
        return job

    def attempts(self, job, row):
        return toy.attempts(self.attempt_logs[job], row)

    def fix(self, job):
        (self.attempt_logs[job] / "fixed").touch()

    def status(self, job):
        return read_status(self.ledger, job)

    def total(self, job, store=None):
        return collect(self.ledger, job, store=store).blobs.load(toy.TOTAL)


@pytest.fixture(autouse=True)
def toy_pipeline(monkeypatch):
    monkeypatch.setitem(PIPELINES, "toy", toy.PIPELINE)


@pytest.fixture
def make_cluster(tmp_path):
    with ExitStack() as stack:
        yield lambda *options, **named: ToyCluster(tmp_path, stack, *options, **named)


@pytest.fixture
def cluster(make_cluster):
    """With no workers yet."""
    return make_cluster()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """With one worker of two slots, for tests that leave it unharmed."""
    with ExitStack() as stack:
        cluster = ToyCluster(tmp_path_factory.mktemp("served"), stack)
        cluster.only_worker = cluster.worker("only", 2)
        yield cluster


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def small_disk(tmp_path):
    """Mounts a file system of this size on a new folder of the test's."""

    def mount(name, size):
        (folder := tmp_path / name).mkdir()
        words = ["mount", "-t", "tmpfs", "-o", f"size={size}", "none", folder]
        if subprocess.run(words, capture_output=True).returncode:
            pytest.skip("a small file system needs Linux and root")
        stack.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
        return folder

    with ExitStack() as stack:
        yield mount
