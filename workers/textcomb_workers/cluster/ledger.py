"""The ledger of jobs and units. Every change to it is one atomic call of the script in lua/."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

from textcomb_workers import __version__
from textcomb_workers.cluster.broker import PREFIX, Broker, job_key
from textcomb_workers.engine.job import Job
from textcomb_workers.errors import InputError

if TYPE_CHECKING:
    from textcomb_workers.cluster.store import Draft
    from textcomb_workers.engine.stage import Pipeline

FORMAT = 2  # of a job's keys and blobs. Raise it when an older release could no longer read them.
QUEUE = f"units-{__version__}"  # a worker takes only the jobs of its own version

KEEP_DAYS = 7.0  # after a job ends, unless it was submitted with another time

Action = Literal["cancel", "retry", "delete"]
Mishap = Literal["failed", "lost", "input", "broker"]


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

    @property
    def host(self) -> str:
        return self.name.rpartition("@")[2]


@dataclass(frozen=True)
class Orders:
    """What a keeper must do after a tick."""

    messages: list[Message]
    unwanted: list[str]  # the tokens of attempts to stop
    needs: dict[str, set[str]]  # the blob families that each active job still needs
    refused: dict[str, str]  # the jobs of other versions, with their versions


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
        record = {
            "format": FORMAT,
            "version": __version__,
            "spec": job.to_json(),
            "upload": json.dumps(upload),
            "results": json.dumps([key.name for key in pipeline.results]),
            "keep": round(keep * 1000),
            "stages": len(pipeline.stages),
        }
        for position, stage in enumerate(pipeline.stages):
            record[f"stage:{position}"] = json.dumps(
                {"name": stage.name, "phase": stage.phase, "needs": sorted(pipeline.needs(position))}
            )
        try:
            plans = {stage.name: stage.units(job) for stage in pipeline.stages}
        except InputError:
            draft.discard()
            raise
        return self._run("submit", id=draft.job_id, record=record, plans=plans, draft=_contents(draft))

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
        reply = self._run(
            "commit",
            **asdict(attempt),
            draft=_contents(draft),
            plans=plans,
            milliseconds=round(seconds * 1000),
        )
        return reply["accepted"], _messages(reply["messages"])

    def abandon(self, attempt: Attempt, kind: Mishap, reason: str) -> list[Message]:
        reason = reason.encode(errors="backslashreplace").decode()  # Redis's JSON parser takes no surrogate
        return _messages(self._run("abandon", **asdict(attempt), kind=kind, reason=reason))

    def tick(self, worker_id: str, worker: Worker, attempts: list[Attempt]) -> Orders:
        """Show that a worker is alive, renew its leases, and reap those that have run out."""
        reply = self._run(
            "tick",
            id=worker_id,
            entry=json.dumps(asdict(worker)),
            attempts=[asdict(attempt) for attempt in attempts],
            queue=PREFIX + QUEUE,
        )
        needs = {job_id: set(families) for job_id, families in dict(reply["needs"]).items()}
        return Orders(_messages(reply["messages"]), list(reply["unwanted"]), needs, dict(reply["refused"]))

    def leave(self, worker_id: str) -> None:
        self._run("leave", id=worker_id)

    def await_job(self, seconds: float) -> None:
        """Sleep, but wake if a job is submitted or retried."""
        self.broker.call(self.broker.redis.blpop, [f"{PREFIX}wake"], seconds)

    def await_end(self, job_id: str, seconds: float) -> None:
        """Sleep, but wake if the job ends."""
        self.broker.call(self.broker.redis.xread, {job_key(job_id, "ended"): 0}, 1, round(seconds * 1000))

    def _run(self, operation: str, **arguments: Any) -> Any:
        """Lua's JSON does not tell an empty list from an empty dictionary: callers convert."""
        payload = json.dumps({"version": __version__} | arguments)
        return json.loads(self.broker.call(self._script, (), (PREFIX, operation, payload)))


@cache
def _source() -> str:
    folder = files(__package__) / "lua"
    parts = [(folder / f"{name}.lua").read_text("utf-8") for name in ("records", "jobs", "units", "workers")]
    return "\n".join([*parts, "return cjson.encode(operations[ARGV[2]](cjson.decode(ARGV[3])))"])


def _contents(draft: "Draft") -> dict[str, Any]:
    return {"parts": draft.parts, "manifests": draft.manifests}


def _messages(entries: list[dict[str, Any]]) -> list[Message]:
    return [Message(UnitId(**entry["unit"]), entry["stage"], entry["label"]) for entry in entries]
