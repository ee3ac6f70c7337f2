"""The names of the keys in Redis. The ledger's Lua script knows them by the same constants."""

from textcomb_workers import __version__

PREFIX = "textcomb:"  # of every key, Celery's included
QUEUE = f"{PREFIX}units-{__version__}"  # Celery's messages; with a colon and a name, those for one worker
JOBS = f"{PREFIX}jobs"  # every job's id, by its time of submission
ACTIVE = f"{PREFIX}active"  # the queued and running jobs, by the work that they have had
UNFINISHED = f"{PREFIX}unfinished"  # the units that are waiting or running, for autoscalers
WORKERS = f"{PREFIX}workers"  # each worker's name, slots and version
SEEN = f"{PREFIX}seen"  # the workers, by when their last heartbeat runs out
SLOTS = f"{PREFIX}slots"  # the number of slots of each version
WAKE = f"{PREFIX}wake"  # a push to this list brings one worker's next heartbeat forward
BEATING = f"{PREFIX}beating:"  # and a version: exists while its workers' heartbeats arrive
STORED = f"{PREFIX}stored:"  # and a job's id: outlives the job, to say whose its folder in a store is
SWEEPS = f"{PREFIX}sweeps"  # for each store, a digest of the jobs as its last sweep found them
PROBE = f"{PREFIX}probe"  # holds nothing: written only to learn whether Redis takes writes
JOB = f"{PREFIX}job:"  # and an id: the job's record

# The other keys of a job, as suffixes of its record's. lua/records.lua explains the first three.
DUE, SENT, HELD = ":due", ":sent", ":held"
HOLDERS = ":holders"  # the attempt that has each unit's lease
FAILURES = ":failures"  # how often, and on which workers, each unit of the open stage has failed
LABELS = ":labels"  # each unit's label
BLOBS = ":blobs"  # each committed blob's manifest
PACKS = ":packs"  # the keys of the committed packs
PACK = ":pack:"  # and an attempt's token, a colon and a family: the blobs themselves
UPLOAD = ":upload"  # exists while the input is on its way to a store
ENDED = ":ended"  # a stream that wakes the clients which wait for the job


def job_key(job_id: str, suffix: str = "") -> str:
    return JOB + job_id + suffix


def lua_constants() -> str:
    return "\n".join(f"local {name} = '{value}'" for name, value in globals().items() if name.isupper())
