"""A job's state as people read it."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.estimate import Estimate, StageStatus
from textcomb_workers.cluster.keys import job_key
from textcomb_workers.cluster.ledger import FORMAT, Ledger, Worker
from textcomb_workers.engine.job import Kind
from textcomb_workers.errors import InputError
from textcomb_workers.forecast import sizes

State = Literal["queued", "running", "done", "failed", "cancelled"]

NO_WORKER = "No worker is running. Start one with `textcomb worker --broker URL`."
NO_SLOT = "No worker takes units: each is stopping, stuck or refused by Redis. Their logs say which."


class NoSuchJob(InputError):
    def __init__(self, job_id: str, broker: Broker) -> None:
        super().__init__(
            f"There is no job {job_id!r} at {broker.address}. It may have expired, been deleted, or been "
            "lost by a Redis without an append-only file. `textcomb jobs` lists those that are there."
        )


class NewerFormat(InputError):
    """A later release stored the job in a way that this one does not know."""


@dataclass(frozen=True)
class Status:
    id: str
    state: State
    name: str
    kind: Kind
    rows: int
    notes: list[str]  # the reader's: choices made and lines left out
    needed_bytes: int  # of Redis's memory, as estimated at submission
    store: str | None  # as its client named it, without any key; None if its blobs are in Redis
    version: str
    stage: str | None  # the open stage; None once the job is done
    progress: float  # from 0 to 1
    phase_shares: dict[str, float]  # the same, of each phase that has units
    seconds: float  # spent running
    seconds_left: float | None  # an estimate; None unless the job is running and has workers
    reruns: int  # attempts that failed or were lost
    submitted: datetime
    started: datetime | None
    finished: datetime | None
    expires: datetime | None  # when Redis will drop a job that has ended
    keep_days: float
    error: str | None
    cause: str | None  # of a failure: "input", "unit", "broker" or "version"
    workers: list[Worker]  # all that are alive
    stages: list[StageStatus]

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def slots(self) -> int:
        """The slots that can take this job's units."""
        return sum(worker.slots for worker in self.workers if worker.version == self.version)

    @property
    def obstacle(self) -> str | None:
        """Why an active job cannot go on."""
        if not self.active or any(worker.slots for worker in self.workers):
            return None
        return NO_SLOT if self.workers else NO_WORKER

    @property
    def summary(self) -> str:
        """Such as "pairs 50%"."""
        return f"{self.stage} {int(self.progress * 100)}%" if self.stage else "100%"

    def phase_seconds(self) -> dict[str, float]:
        seconds: dict[str, float] = defaultdict(float)
        for stage in self.stages:
            if stage.units:
                seconds[stage.phase] += stage.seconds
        return dict(seconds)


def read_record(broker: Broker, job_id: str) -> dict[str, str]:
    fields = broker.call(broker.redis.hgetall, job_key(job_id)) if job_id.isalnum() else {}
    if not fields:
        raise NoSuchJob(job_id, broker)
    record = {name.decode(): value.decode() for name, value in fields.items()}
    if int(record["format"]) > FORMAT:
        raise NewerFormat(
            f"Job {job_id} was submitted with textcomb {record['version']}, whose format this older version "
            "cannot read. Upgrade textcomb."
        )
    return record


def read_status(ledger: Ledger, job_id: str) -> Status:
    return _status(job_id, read_record(ledger.broker, job_id), *ledger.workers())


def read_all(ledger: Ledger) -> list[Status]:
    """Every job that this version can read, oldest first."""
    statuses, cluster = [], ledger.workers()
    for job_id in ledger.job_ids():
        try:
            statuses.append(_status(job_id, read_record(ledger.broker, job_id), *cluster))
        except (NoSuchJob, NewerFormat):  # a job may expire between the two calls
            continue
    return statuses


def _status(job_id: str, record: dict[str, Any], workers: list[Worker], now: float) -> Status:
    def moment(field: str) -> datetime | None:
        return datetime.fromtimestamp(int(record[field]) / 1000, UTC) if field in record else None

    spec, upload, first = (
        json.loads(record["spec"]),
        json.loads(record["upload"]),
        int(record.get("first", 0)),
    )
    stages = [_stage(record, place, now) for place in range(first, int(record["stages"]))]
    position = int(record["position"]) - first
    rows, settings = spec["shard_starts"][-1], spec["settings"]
    size = sizes(rows, spec.get("text_bytes", 0), settings["terms"], settings["fuzzy"])
    estimate = Estimate(stages, position, size, spec["cores"])
    slots = sum(worker.slots for worker in workers if worker.version == record["version"])
    return Status(
        id=job_id,
        state=record["state"],
        name=spec["name"],
        kind=spec["kind"],
        rows=rows,
        notes=upload["notes"],
        needed_bytes=upload["needed"],
        store=record.get("store"),
        version=record["version"],
        stage=stages[position].name if position < len(stages) else None,
        progress=estimate.progress(),
        phase_shares=estimate.shares,
        seconds=round(sum(stage.seconds for stage in stages), 3),
        seconds_left=estimate.seconds_left(slots) if slots and record["state"] == "running" else None,
        reruns=int(record.get("reruns", 0)),
        submitted=datetime.fromtimestamp(int(record["submitted"]) / 1000, UTC),
        started=moment("started"),
        finished=moment("finished"),
        expires=moment("expires"),
        keep_days=int(record["keep"]) / 86_400_000,
        error=record.get("error"),
        cause=record.get("cause"),
        workers=workers,
        stages=stages,
    )


def _stage(record: dict[str, str], position: int, now: float) -> StageStatus:
    stage, opened = json.loads(record[f"stage:{position}"]), int(record["position"])
    units = int(record[f"units:{stage['name']}"])
    seconds = int(record.get(f"wall:{position}", 0)) / 1000
    done = int(record["done"]) if position == opened else units if position < opened else 0
    if position == opened and record["state"] == "running":
        seconds += max(0, now - int(record["opened"]) / 1000)
    work, longest = (int(record.get(f"{name}:{position}", 0)) / 1000 for name in ("work", "longest"))
    weights = {name: stage[name] for name in ("work", "falling") if name in stage}
    return StageStatus(
        stage["name"], stage["phase"], units, done, round(seconds, 3), work, longest, **weights
    )
