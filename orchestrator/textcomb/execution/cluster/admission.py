"""Whether a Redis is fit to hold a job."""

from textcomb.execution.request import Request
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import read_all
from textcomb_workers.engine.blobs import Fields, family, from_fields
from textcomb_workers.errors import BrokerError
from textcomb_workers.settings import Settings
from textcomb_workers.text.data import INPUT

# The bytes that a job holds at its fullest, measured on long and short texts and rounded up.
PER_TEXT_BYTE = 2
PER_EXPANDED_BYTE = 10  # trigrams and fuzzy matches give a text many more terms
PER_ROW = 30
PER_NEIGHBOUR = 18
PER_FURTHER_NEIGHBOUR = 36  # past the default number, the candidates that sweeps pass on are the most of it


def is_durable(broker: Broker) -> bool:
    """Whether a job would outlast a restart of Redis. A hosted one that does not say is trusted."""
    return bool((broker.ask("INFO", "persistence") or {}).get("aof_enabled", True))


class MemoryBudget:
    """What Redis had free when an upload began, and what the job has asked of it so far."""

    def __init__(self, ledger: Ledger, request: Request) -> None:
        self.request, self.address = request, ledger.broker.address
        self.rows = self.needed = 0
        memory = ledger.broker.ask("INFO", "memory") or {}
        policy = memory.get("maxmemory_policy", "noeviction")
        if policy != "noeviction":
            raise BrokerError(
                f"Redis at {self.address} may evict a job's data: its maxmemory-policy is {policy}. "
                "Put `maxmemory-policy noeviction` in its configuration."
            )
        # Without a maxmemory the limit is the machine's. A hosted Redis may tell neither.
        limit = memory.get("maxmemory") or memory.get("total_system_memory") or float("inf")
        promised = sum(job.needed_bytes * (1 - job.progress) for job in read_all(ledger) if job.active)
        self.free = max(0, limit - memory.get("used_memory", 0) - promised)

    def admit(self, name: str, blob: Fields) -> None:
        """Refuse the job as soon as the part of it that has been read is too much."""
        self.needed += sum(getattr(value, "nbytes", 0) for value in blob.values())
        if family(name) == INPUT.name:
            rows, settings = from_fields(INPUT.kind, blob).rows, self.request.settings
            texts = rows.select(
                [name for name in self.request.source.columns.text if name in rows.column_names]
            )
            self.rows += len(rows)
            per_byte = PER_EXPANDED_BYTE if settings.terms == "chars" or settings.fuzzy else PER_TEXT_BYTE
            self.needed += texts.nbytes * (per_byte - 1)
            self.needed += len(rows) * (PER_ROW + PER_NEIGHBOUR * Settings.neighbours)
            self.needed += (
                len(rows) * PER_FURTHER_NEIGHBOUR * max(settings.neighbours - Settings.neighbours, 0)
            )
        if self.needed > self.free:
            raise BrokerError(
                f"The job will not fit in Redis's memory: its first {self.rows:,} rows need about "
                f"{self.needed / 1e6:,.1f} MB, and {self.address} has {self.free / 1e6:,.1f} MB to spare. "
                "Give it and the workers a --store, raise maxmemory, or delete other jobs (`textcomb jobs`)."
            )
