"""A private redis-server, an S3 server and real worker processes, for tests and benchmarks.

Each listens on a free port of the loopback interface, and only the processes started here are ever signalled.
"""

import asyncio
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import psutil
import redis

from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger

ROOT = Path(__file__).resolve().parents[1]
TEXTCOMB = (sys.executable, "-m", "textcomb")
PASSWORD = "open-sesame"
S3_KEY, S3_SECRET = "test-access-key", "very/secret+key"
START_SECONDS = 900  # a worker's first start compiles every kernel


os.environ["AWS_EC2_METADATA_DISABLED"] = "true"  # no S3 client of ours may look for a cloud around it


@cache
def program(name, package):
    """The one on PATH, else conda-forge's, installed into .tools/."""
    if found := shutil.which(name):
        return found
    prefix = ROOT / ".tools" / package
    if not (prefix / "bin" / name).exists():
        from rattler import VirtualPackage, install, solve

        async def fetch():
            records = await solve(["conda-forge"], [package], virtual_packages=VirtualPackage.detect())
            await install(records, prefix, cache_dir=ROOT / ".tools" / "cache", show_progress=False)

        with ThreadPoolExecutor() as thread:  # Playwright may have a loop running on this one
            thread.submit(asyncio.run, fetch()).result()
    return str(prefix / "bin" / name)


def redis_server():
    return program("redis-server", "redis-server")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, interval=0.02):
    """The condition's first true value. The limit is for a hang, not a measure of speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} did not come true in {seconds} s")
        time.sleep(interval)
    return value


class Process:
    """A command in a process group of its own, with its output in a file."""

    def __init__(self, command, log, env=None):
        self.command, self.log = [str(word) for word in command], Path(log)
        inherited = {
            name: value for name, value in os.environ.items() if not re.search("BROKER|_STORE", name)
        }
        self.env = inherited | {name: str(value) for name, value in (env or {}).items()}
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.env,
                cwd=ROOT,
                start_new_session=True,
            )

    def output(self):
        return self.log.read_text(errors="replace")

    def check_alive(self):
        if self.process.poll() is not None:
            raise RuntimeError(
                f"{self.command[0]} ended with code {self.process.returncode}:\n{self.output()}"
            )

    def signal(self, number):
        """To the whole group."""
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def user(name, rules):
    """The options that give a RedisServer another user, with the same password."""
    return ["--user", name, "on", f">{PASSWORD}", *rules.split()]


class RedisServer(Process):
    """With a password and no eviction. Unless `durable`, it writes nothing to disk."""

    def __init__(self, folder, *options, durable=False, host="127.0.0.1", launcher=()):
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@{host}:{self.port}/0"
        command = [*launcher, redis_server(), "--port", self.port, "--bind", host, "--dir", folder]
        command += ["--requirepass", PASSWORD, "--save", "", "--appendonly", "yes" if durable else "no"]
        command += [
            "--rdbcompression",
            "no",
            "--auto-aof-rewrite-min-size",
            "1gb",
        ]  # as in docker-compose.yml
        self.client = redis.Redis.from_url(self.url, protocol=2)
        super().__init__([*command, *options], Path(folder) / f"redis-{self.port}.log")

    def start(self):
        starts = self.output().count("Ready to accept") if self.log.exists() else 0
        super().start()
        wait_for(lambda: self.check_alive() or self.output().count("Ready to accept") > starts)

    def kill(self):
        self.client.close()
        super().kill()

    def url_of(self, user):
        return self.url.replace("//:", f"//{user}:")

    def keys(self, pattern):
        return sorted(key.decode() for key in self.client.scan_iter(pattern))


class S3Server(Process):
    """MinIO, with one bucket. `url` names a prefix in it, with the endpoint, the region and the keys."""

    def __init__(self, folder, host="127.0.0.1", launcher=()):
        self.endpoint, self.data = f"{host}:{free_port()}", Path(folder) / "s3"
        (self.data / "bucket").mkdir(parents=True)
        self.url = (
            f"s3://{S3_KEY}:{S3_SECRET}@bucket/jobs?endpoint_override=http://{self.endpoint}&region=us-east-1"
        )
        command = [
            *launcher,
            program("minio", "minio-server"),
            "server",
            self.data,
            "--address",
            self.endpoint,
        ]
        env = {"MINIO_ROOT_USER": S3_KEY, "MINIO_ROOT_PASSWORD": S3_SECRET, "HOME": folder}
        env |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "MINIO_CI_CD": "on"}
        super().__init__(command, Path(folder) / "s3.log", env)

    def start(self):
        starts = self.output().count("API: ") if self.log.exists() else 0
        super().start()
        wait_for(lambda: self.check_alive() or self.output().count("API: ") > starts)

    def leftovers(self):
        """What lies under the prefix, and any unfinished multipart upload, as the server's disk has them."""
        return [*self.data.glob("bucket/jobs/*"), *self.data.glob(".minio.sys/multipart/*")]


class Worker(Process):
    """`textcomb worker`, or another command that starts one, with a temporary folder of its own."""

    def __init__(self, url, folder, name, concurrency=1, *, command=None, env=None, launcher=()):
        self.url, self.name, self.folder, self.concurrency = url, name, Path(folder) / name, concurrency
        self.folder.mkdir(exist_ok=True)
        command = command or [*TEXTCOMB, "worker", "--name", name, "--concurrency", concurrency]
        env = {"TEXTCOMB_BROKER": url, "TMPDIR": self.folder} | (env or {})
        super().__init__([*launcher, *command], Path(folder) / f"{name}.log", env)

    def ready(self):
        """Wait until the ledger knows this worker."""
        with closing(Broker(self.url, outage_seconds=60)) as broker:

            def registered():
                self.check_alive()
                return any(
                    re.match(rf"{self.name}(-{self.process.pid})?@", worker.name)
                    for worker in Ledger(broker).workers()[0]
                )

            wait_for(registered, START_SECONDS, 0.05)
        return self

    def children(self):
        return psutil.Process(self.process.pid).children()

    def limit(self, resource, value):
        """Set a limit of each process of the pool: a function of the process, or None for no limit."""
        for child in self.children():
            with suppress(psutil.NoSuchProcess):
                child.rlimit(
                    resource, (value(child) if value else psutil.RLIM_INFINITY, psutil.RLIM_INFINITY)
                )

    def stop(self):
        """A warm shutdown."""
        self.process.terminate()
        return self.process.wait(120)
