"""The ledger of jobs and units. Every change to it is one atomic call of the script in lua/."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

from textcomb_workers import __version__
from textcomb_workers.cluster import keys
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.engine.job import Job

if TYPE_CHECKING:  # `status` need not wait for NumPy
    from textcomb_workers.cluster.store.base import Draft
    from textcomb_workers.engine.stage import Pipeline

FORMAT = 2  # of a job's keys and blobs. Raise it when an older release could no longer read them.

Action = Literal["cancel", "retry", "delete"]
FailureKind = Literal["failed", "lost", "input", "broker"]


@dataclass(frozen=True)
class UnitId:
    """All that a Celery message carries."""

    job: str
    position: int
    index: int


@dataclass(frozen=True)
class Message:
    unit: UnitId
    stage: str
    label: str
    worker: str | None = None  # the one that must take it


@dataclass(frozen=True)
class Attempt:
    unit: UnitId
    token: str
    worker: str


@dataclass(frozen=True)
class Worker:
    name: str  # Celery's: NAME@HOST
    slots: int
    version: str = __version__


@dataclass(frozen=True)
class HeartbeatReply:
    """What a worker must do after a heartbeat."""

    messages: list[Message]
    unwanted: list[str]  # the tokens of attempts to stop
    needs: dict[str, set[str]]  # the blob families that each active job still needs
    orphans: dict[str, str]  # the jobs of other versions that have no workers, with their versions


class Ledger:
    def __init__(self, broker: Broker) -> None:
        self.broker = broker
        self._script = broker.redis.register_script(_source())

    def submit(
        self, job: Job, pipeline: "Pipeline", draft: "Draft", keep: float, upload: dict[str, Any]
    ) -> bool:
        """Enter a job whose input is in the draft. False if Redis has dropped some of the draft.

        It is kept for `keep` seconds after it ends. `upload` holds what the client learnt on the way.
        """
        record = {"upload": json.dumps(upload), "keep": round(keep * 1000)} | draft.store.record
        return self._run(
            "submit", id=draft.store.job_id, draft=draft.contents, **_described(job, pipeline, record)
        )

    def restart(
        self, job_id: str, old: Mapping[str, str], job: Job, pipeline: "Pipeline", inputs: Mapping[str, Any]
    ) -> bool:
        """Give a job this version's stages, and keep only the blobs with these manifests.

        False if the job has moved on since its `old` record was read.
        """
        return self._run(
            "restart",
            id=job_id,
            position=old["position"],
            families=[name.partition("/")[0] for name in inputs],
            draft={"parts": {}, "manifests": {name: json.dumps(value) for name, value in inputs.items()}},
            **_described(job, pipeline, {}, first=int(old["stages"])),
        )

    def refuse(self, job_id: str) -> None:
        """Fail a job whose own version has no workers."""
        self._run("refuse", id=job_id)

    def control(self, action: Action, job_id: str) -> str | None:
        """Returns the job's state afterwards (for `delete`, its last), or None if there is no such job."""
        return self._run(action, id=job_id) or None

    def shorten(self, job_id: str, keep: float) -> None:
        """Let a finished job expire within this many seconds."""
        self._run("shorten", id=job_id, keep=round(keep * 1000))

    def job_ids(self) -> list[str]:
        return list(self._run("list"))

    def workers(self) -> tuple[list[Worker], float]:
        """The live workers, and the time on Redis's clock in seconds."""
        reply = self._run("workers")
        workers = [Worker(**json.loads(entry)) for entry in reply["entries"]]
        return sorted(workers, key=lambda worker: worker.name), reply["now"] / 1000

    def results(self, job_id: str) -> tuple[bool, dict[str, str]]:
        """Whether a job is done, and the manifests of its results so far, at one and the same moment."""
        reply = self._run("results", id=job_id)
        return reply["done"], dict(reply["manifests"])

    def claim(self, attempt: Attempt) -> bool:
        return self._run("claim", **asdict(attempt))

    def commit(
        self, attempt: Attempt, draft: "Draft", plans: Mapping[str, list[str]], seconds: float
    ) -> tuple[bool, list[Message]]:
        """Whether this attempt was the first to finish, and the messages to send now."""
        outcome = {"draft": draft.contents, "plans": plans, "milliseconds": round(seconds * 1000)}
        reply = self._run("commit", **asdict(attempt), **outcome)
        if not reply["accepted"]:
            draft.discard()
        return reply["accepted"], _messages(reply["messages"])

    def abandon(self, attempt: Attempt, kind: FailureKind, reason: str) -> list[Message]:
        reason = reason.encode(errors="backslashreplace").decode()  # Redis's JSON parser takes no surrogate
        return _messages(self._run("abandon", **asdict(attempt), kind=kind, reason=reason))

    def heartbeat(self, worker_id: str, worker: Worker, attempts: list[Attempt]) -> HeartbeatReply:
        """Show that a worker is alive, renew its leases, and reclaim those that have run out."""
        entry = json.dumps(asdict(worker))
        reply = self._run("heartbeat", id=worker_id, entry=entry, attempts=list(map(asdict, attempts)))
        needs = {job_id: set(families) for job_id, families in dict(reply["needs"]).items()}
        return HeartbeatReply(
            _messages(reply["messages"]), list(reply["unwanted"]), needs, dict(reply["orphans"])
        )

    def claim_sweep(self, store: str) -> bool:
        """Whether the caller should sweep the store of this name now."""
        return self._run("claim_sweep", store=store)

    def stored_needs(self) -> dict[str, list[str]]:
        """The families still needed by each recent job that keeps its blobs in a store."""
        return dict(self._run("stored_needs"))

    def leave(self, worker_id: str) -> None:
        self._run("leave", id=worker_id)

    def await_job(self, seconds: float) -> None:
        """Sleep, but wake if a job is submitted or retried."""
        self.broker.call(self.broker.redis.blpop, [keys.WAKE], seconds)

    def await_end(self, job_id: str, seconds: float) -> None:
        """Sleep, but wake if the job ends."""
        stream = {keys.job_key(job_id, keys.ENDED): 0}
        self.broker.call(self.broker.redis.xread, stream, 1, round(seconds * 1000))

    def _run(self, operation: str, **arguments: Any) -> Any:
        """Lua's JSON does not tell an empty list from an empty dictionary: callers convert."""
        payload = json.dumps({"version": __version__} | arguments)
        return json.loads(self.broker.call(self._script, (), (operation, payload)))


@cache
def _source() -> str:
    folder = files(__package__) / "lua"
    parts = [
        (folder / f"{name}.lua").read_text("utf-8")
        for name in ("records", "jobs", "units", "workers", "stores")
    ]
    entry = "return cjson.encode(operations[ARGV[1]](cjson.decode(ARGV[2])))"
    return "\n".join([keys.lua_constants(), *parts, entry])


def _described(job: Job, pipeline: "Pipeline", record: dict[str, Any], first: int = 0) -> dict[str, Any]:
    """A job's record, with its stages numbered from `first`, and the labels of their units."""
    record = record | {
        "format": FORMAT,
        "version": __version__,
        "spec": job.to_json(),
        "results": json.dumps([key.name for key in pipeline.results]),
        "first": first,
        "stages": first + len(pipeline.stages),
    }
    for place, stage in enumerate(pipeline.stages):
        record[f"stage:{first + place}"] = json.dumps(
            {
                "name": stage.name,
                "phase": stage.phase,
                "work": stage.work,
                "falling": stage.falling,
                "needs": sorted(pipeline.needs(place)),
            }
        )
    return {"record": record, "plans": {stage.name: stage.units(job) for stage in pipeline.stages}}


def _messages(entries: list[dict[str, Any]]) -> list[Message]:
    return [Message(UnitId(**entry.pop("unit")), **entry) for entry in entries]
