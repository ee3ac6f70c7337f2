"""Real faults, dealt to a real job at seeded moments. The short form is a test, the long form a benchmark."""

import codecs
import json
import os
import random
import signal
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count

import psutil
import redis

import textcomb
from tests.servers import PASSWORD, ROOT, TEXTCOMB, Process, RedisServer, S3Server, Worker, user, wait_for
from textcomb import detached
from textcomb_workers.cluster.broker import ACL
from textcomb_workers.cluster.keys import JOBS, QUEUE, job_key

CORES = 6  # more ranges than slots, so that units wait their turn
REPLICATION = ("--masterauth", PASSWORD, "--repl-diskless-sync-delay", 0)


def write_corpus(path, rows):
    """Pairs of the example tickets, some with a letter dropped."""
    generator = random.Random(0)
    tickets = (ROOT / "examples" / "tickets.csv").read_text("utf-8").replace('"', "").splitlines()[1:]
    texts = [line.partition(",")[2].replace(",", " ") for line in tickets]
    with path.open("w", encoding="utf-8") as file:
        print("text", file=file)
        for _ in range(rows):
            text = " ".join(generator.sample(texts, 2))
            cut = generator.randrange(3 * len(text))
            print(text[:cut] + text[cut + 1 :], file=file)
    return path


def tables(result):
    return {name: getattr(result, name) for name in ("documents", "neighbours", "clusters")}


class Rig:
    """A durable Redis, S3, and workers of one and two slots, with the least rights. `stack` stops them."""

    def __init__(self, stack, folder, corpus, seed):
        self.s3 = stack.enter_context(S3Server(folder))
        self.store = None  # of the next job
        self.stack, self.folder, self.corpus, self.random = stack, folder, corpus, random.Random(seed)
        self.expected = tables(textcomb.run(corpus))
        self.redis = stack.enter_context(RedisServer(folder, *REPLICATION, *user("least", ACL), durable=True))
        self.url = self.redis.url_of("least")
        self._numbers = count()
        self.workers = [self.start_worker(slots) for slots in (1, 2)]
        for worker in self.workers:
            worker.ready()

    def run(self, fault, in_s3=False):
        """Run a job through a fault. Returns its tables, and its status at the end."""
        self.store = self.s3.url if in_s3 else None
        for _ in range(20):
            self.missed = False
            with fault(self) as job:
                result = tables(job.fetch())
            status = job.status()
            job.delete()
            if not self.missed or result != self.expected:
                return result, status
        raise AssertionError(f"every job ended before {fault.__name__} struck it")

    def struck(self, job):
        """Call this just after a fault. One that came too late is dealt again, to another job."""
        self.missed = self.field(job, "state") == "done"

    def submit(self):
        return detached.submit(self.corpus, broker=self.url, store=self.store, cores=CORES)

    def midway(self):
        """A new job, once it has reached a random stage of its first two thirds."""
        job = self.submit()
        position = self.random.randrange(int(self.field(job, "stages")) * 2 // 3)
        wait_for(lambda: int(self.field(job, "position")) >= position, interval=0.001)
        return job

    def field(self, job, name):
        return self.redis.client.hget(job_key(job.id), name).decode()

    def busy(self, job):
        """A worker, and a process of it that is running a unit. If the job ends first, an idle one."""

        def find():
            for worker in self.workers:
                for marker in worker.folder.glob("*/*.attempt"):
                    with suppress(FileNotFoundError, ValueError):
                        return worker, json.loads(marker.read_text())["pid"]
            return self.field(job, "state") == "done" and (self.workers[0], self.workers[0].children()[0].pid)

        return wait_for(find, interval=0.001)

    def start_worker(self, slots):
        name = f"worker-{next(self._numbers)}"
        command = [sys.executable, "-m", "tests.cluster.large_units", "worker", "--name", name]
        command += ["--store", self.s3.url]
        worker = Worker(self.url, self.folder, name, slots, command=[*command, "--concurrency", slots])
        return self.stack.enter_context(worker)


@contextmanager
def no_fault(rig):
    yield rig.submit()


@contextmanager
def killed_child(rig):
    job = rig.midway()
    os.kill(rig.busy(job)[1], signal.SIGKILL)
    rig.struck(job)
    yield job


@contextmanager
def killed_worker(rig):
    job = rig.midway()
    worker, _ = rig.busy(job)
    worker.kill()
    rig.struck(job)
    rig.workers.remove(worker)
    rig.workers.append(rig.start_worker(worker.concurrency))  # it joins in mid-job
    yield job
    rig.workers[-1].ready()


@contextmanager
def frozen_worker(rig):
    """It thaws just as its unit is given to another, or after the job has ended."""
    job = rig.midway()
    worker, _ = rig.busy(job)
    worker.signal(signal.SIGSTOP)
    rig.struck(job)
    if rig.random.random() < 0.5:
        position = rig.field(job, "position")
        wait_for(lambda: rig.field(job, "position") != position or rig.field(job, "state") == "done")
        worker.signal(signal.SIGCONT)
    yield job
    worker.signal(signal.SIGCONT)
    worker.ready()


@contextmanager
def triple_delivery(rig):
    """Watches Redis's commands, and adds two copies of every message that enters the queue."""
    copies, ended = [], threading.Event()
    push = f'"LPUSH" "{QUEUE}" "'.encode()

    def copy(watched):
        while not ended.is_set():
            line = watched.read_response() if watched.can_read(0.05) else b""
            if push in line:
                copies.append(codecs.escape_decode(line.partition(push)[2][:-1])[0])
                rig.redis.client.rpush(QUEUE, copies[-1], copies[-1])

    with redis.Redis.from_url(rig.redis.url, protocol=2) as client, client.monitor() as monitor:
        copier = threading.Thread(target=copy, args=[monitor.connection])
        copier.start()
        try:
            yield rig.submit()
        finally:
            ended.set()
            copier.join()
    assert len(copies) > 10


@contextmanager
def deleted_queue(rig):
    """The queue is seldom anything but empty, so a message is also taken from under the workers."""
    job = rig.midway()

    def take():
        _, message = rig.redis.client.brpop(QUEUE, 1) or (None, b"")
        return job.id.encode() in message or rig.field(job, "state") == "done"

    wait_for(take, interval=0)
    rig.redis.client.delete(QUEUE, *rig.redis.keys("textcomb:_kombu.binding.units-*"))
    rig.struck(job)
    yield job


@contextmanager
def restarted_redis(rig):
    job = rig.midway()
    wait_for(lambda: rig.redis.client.info("persistence")["aof_buffer_length"] == 0, interval=0.001)
    rig.redis.kill()
    time.sleep(rig.random.uniform(0, 4))
    rig.redis.start()
    rig.struck(job)
    yield job


@contextmanager
def killed_client(rig):
    command = [*TEXTCOMB, "run", rig.corpus, "-o", rig.folder / "unwritten", "--overwrite", "--cores", CORES]
    with Process(
        command, rig.folder / "client.log", {"TEXTCOMB_BROKER": rig.url, "TEXTCOMB_STORE": rig.store or ""}
    ) as client:
        (job_id,) = wait_for(lambda: client.check_alive() or rig.redis.client.zrange(JOBS, 0, -1))
    job = detached.attach(job_id.decode(), rig.redis.url, rig.store)
    rig.struck(job)
    yield job


@contextmanager
def limited(rig, resource, value):
    """One worker stays as it is, and must finish the job."""
    job, worker = rig.midway(), rig.random.choice(rig.workers)
    worker.limit(resource, value)
    rig.struck(job)
    yield job
    rig.missed |= not job.status().reruns
    worker.limit(resource, None)


def memory_errors(rig):
    return limited(rig, psutil.RLIMIT_AS, lambda process: process.memory_info().vms)


def full_disk(rig):
    return limited(rig, psutil.RLIMIT_FSIZE, lambda process: 0)


@contextmanager
def later(seconds, action):
    timer = threading.Timer(seconds, action)
    timer.start()
    try:
        yield
    finally:
        timer.join()


@contextmanager
def failover(rig):
    """A replica takes over without the last writes. For a while, the address leads to a read-only replica."""
    old = rig.redis.client
    (folder := rig.folder / "replica").mkdir(exist_ok=True)
    with RedisServer(folder, *REPLICATION, "--replicaof", "127.0.0.1", rig.redis.port) as new:
        wait_for(lambda: new.client.info("replication")["master_link_status"] == "up")
        job = rig.midway()
        wait_for(lambda: new.client.exists(job_key(job.id)), interval=0.001)
        new.client.replicaof("NO", "ONE")
        time.sleep(rig.random.uniform(0, 0.1))
        old.replicaof("127.0.0.1", new.port)
        wait_for(lambda: old.info("replication")["master_link_status"] == "up")
        rig.struck(job)
        with later(rig.random.uniform(0.5, 2), lambda: old.replicaof("NO", "ONE")):
            yield job


@contextmanager
def withdrawn_rights(rig):
    """The user loses its channels and INFO for a while."""
    job, change = rig.midway(), partial(rig.redis.client.execute_command, "ACL", "SETUSER", "least")
    change("resetchannels", "-info")
    rig.struck(job)
    with later(rig.random.uniform(0.5, 2), lambda: change("&*", "+info")):
        yield job


@contextmanager
def restarted_store(rig):
    job = rig.midway()
    rig.s3.kill()
    rig.struck(job)
    with later(rig.random.uniform(0, 3), rig.s3.start):
        yield job


@contextmanager
def slow_store(rig):
    job = rig.midway()
    rig.s3.signal(signal.SIGSTOP)
    rig.struck(job)
    with later(rig.random.uniform(1, 4), lambda: rig.s3.signal(signal.SIGCONT)):
        yield job


STORE_FAULTS = (restarted_store, slow_store)
FAULTS = (
    killed_child,
    killed_worker,
    frozen_worker,
    triple_delivery,
    deleted_queue,
    restarted_redis,
    killed_client,
    memory_errors,
    full_disk,
    failover,
    withdrawn_rights,
)
