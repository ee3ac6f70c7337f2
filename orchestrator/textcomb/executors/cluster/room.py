"""Whether a Redis is fit to hold a job."""

from textcomb.request import Request
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.errors import BrokerError

# What a job adds to its input at its fullest, as measured (docs/cluster.md) and rounded up.
PER_INPUT_BYTE = 2.0
PER_ROW = 100
PER_NEIGHBOUR = 24


def is_durable(broker: Broker) -> bool:
    """Whether a job would outlast a restart of Redis. A hosted one that does not say is trusted."""
    return bool(broker.call(broker.redis.info, "persistence").get("aof_enabled", True))


class Room:
    """The memory that Redis had free when an upload began."""

    def __init__(self, broker: Broker) -> None:
        self.address = broker.address
        memory = broker.call(broker.redis.info, "memory")
        policy = memory.get("maxmemory_policy", "noeviction")
        if policy != "noeviction":
            raise BrokerError(
                f"Redis at {self.address} may evict a job's data: its maxmemory-policy is {policy}. "
                "Put `maxmemory-policy noeviction` in its configuration."
            )
        # Without a maxmemory the limit is the machine's. A hosted Redis may tell neither.
        limit = memory.get("maxmemory") or memory.get("total_system_memory") or float("inf")
        self.free = max(0, limit - memory["used_memory"])

    def admit(self, request: Request, rows: int, input_bytes: int, other_bytes: int) -> None:
        """Refuse a job as soon as the part of it that has been read is too much."""
        per_row = PER_ROW + PER_NEIGHBOUR * max(request.settings.neighbours, 15)
        needed = input_bytes * PER_INPUT_BYTE + rows * per_row + other_bytes
        if needed > self.free:
            raise BrokerError(
                f"The job will not fit in Redis's memory: its first {rows:,} rows need about "
                f"{needed / 1e6:,.0f} MB, and {self.address} has {self.free / 1e6:,.0f} MB free. "
                "Raise maxmemory, delete old jobs (`textcomb jobs`), or run without --broker."
            )
