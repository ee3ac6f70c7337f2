"""Three network namespaces: Redis, S3 and the client, and two workers that cannot see their files."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

import textcomb
from tests.cluster.faults import CORES, tables, write_corpus
from tests.servers import START_SECONDS, TEXTCOMB, RedisServer, S3Server, Worker, wait_for

HUB_ADDRESS = "10.77.0.1"


class Machines:
    """A bridge in the hub, and a cable from it to each other namespace. The host's network is not touched."""

    def __init__(self, stack):
        self.names = {machine: f"textcomb-{os.getpid()}-{machine}" for machine in ("hub", "a", "b")}
        for name in self.names.values():
            if (
                not shutil.which("ip")
                or subprocess.run(["ip", "netns", "add", name], capture_output=True).returncode
            ):
                pytest.skip("network namespaces need Linux, iproute2 and root")
            stack.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
        self.ip("hub", "link set lo up", "link add switch type bridge", "link set switch up")
        self.ip("hub", f"address add {HUB_ADDRESS}/24 dev switch")
        for host, machine in enumerate("ab", 2):
            self.ip("hub", f"link add to-{machine} type veth peer name cable netns {self.names[machine]}")
            self.ip("hub", f"link set to-{machine} up")
            self.ip(machine, f"address add 10.77.0.{host}/24 dev cable", "link set cable up")
            self.plug(machine)

    def ip(self, machine, *commands):
        for command in commands:
            subprocess.run(["ip", "-n", self.names[machine], *command.split()], check=True)

    def plug(self, machine):
        self.ip("hub", f"link set to-{machine} master switch")

    def cut(self, machine):
        """Its link stays up, and its packets vanish."""
        self.ip("hub", f"link set to-{machine} nomaster")

    def on(self, machine):
        return ["ip", "netns", "exec", self.names[machine]]


def test_a_job_in_redis_and_one_in_s3_outlast_each_worker_being_cut_off(tmp_path):
    corpus = write_corpus(tmp_path / "corpus.csv", 8000)
    expected = tables(textcomb.run(corpus))
    with ExitStack() as stack:
        machines = Machines(stack)
        redis = stack.enter_context(RedisServer(tmp_path, host=HUB_ADDRESS, launcher=machines.on("hub")))
        hub = {"host": HUB_ADDRESS, "launcher": machines.on("hub")}
        store = ["--store", stack.enter_context(S3Server(tmp_path, **hub)).url]

        def client(*arguments):
            words = [*machines.on("hub"), *TEXTCOMB, *map(str, arguments), "--broker", redis.url]
            return subprocess.run(words, capture_output=True, text=True, check=True, timeout=300).stdout

        def start(machine):
            # `ip netns exec` gives a command mounts of its own: an empty file system hides the test's folder.
            hide = ["sh", "-c", 'mount -t tmpfs none "$0" && mkdir "$TMPDIR" && exec "$@"', tmp_path]
            command = [*TEXTCOMB, "worker", "--name", machine, "--concurrency", 1, *store]
            worker = Worker(
                redis.url, tmp_path, machine, command=command, launcher=[*machines.on(machine), *hide]
            )
            stack.enter_context(worker)
            wait_for(lambda: worker.check_alive() or " ready." in worker.output(), START_SECONDS)
            return worker

        def cut_when_busy(worker):
            units = worker.output().count(" succeeded ")
            wait_for(lambda: worker.output().count(" succeeded ") > units + 1, interval=0.001)
            machines.cut(worker.name)

        def statuses():
            return json.loads(client("jobs", "--json"))

        def live():
            return [worker["name"][0] for worker in statuses()[0]["workers"]]

        jobs = [client("submit", corpus, "--cores", CORES, *options).strip() for options in ([], store)]
        a = start("a")
        cut_when_busy(a)
        b = start("b")
        cut_when_busy(b)
        wait_for(lambda: not live(), interval=0.5)
        assert [status["state"] for status in statuses()] == ["running"] * 2
        machines.plug("a")
        for job in jobs:
            client("fetch", job, "-o", tmp_path / job, *store)
            assert tables(textcomb.load(tmp_path / job)) == expected
        assert live() == ["a"]
        assert not any(a.folder.iterdir())
