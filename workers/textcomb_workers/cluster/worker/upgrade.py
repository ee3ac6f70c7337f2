"""Jobs that were submitted to workers of an earlier version, which have since been upgraded."""

import json
import logging
import re
from dataclasses import replace

from textcomb_workers import __version__
from textcomb_workers.cluster import SELF_CONTAINED
from textcomb_workers.cluster.keys import BLOBS, job_key
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.cluster.status import read_record
from textcomb_workers.embeddings.data import UPLOADED
from textcomb_workers.engine.blobs import BARE
from textcomb_workers.engine.job import Job
from textcomb_workers.errors import BrokerError
from textcomb_workers.pipelines import PIPELINES
from textcomb_workers.settings import Settings
from textcomb_workers.text.data import INPUT

log = logging.getLogger(__name__)


def take_over(ledger: Ledger, job_id: str, version: str) -> None:
    """Start a job again from its input, with this version's stages. If that cannot be done, fail it."""
    try:
        restarted = _numbers(version) < _numbers(__version__) and _restart(ledger, job_id)
    except BrokerError:
        raise
    except Exception as error:  # such as a setting that this version no longer takes
        log.warning("Job %s cannot be started again: %s", job_id, error)
        restarted = False
    if restarted:
        log.warning("Job %s was submitted with textcomb %s, and starts again with this one.", job_id, version)
    else:
        log.warning("Refusing job %s: it needs textcomb %s, and this is %s.", job_id, version, __version__)
        ledger.refuse(job_id)


def _restart(ledger: Ledger, job_id: str) -> bool:
    broker, record = ledger.broker, read_record(ledger.broker, job_id)
    job = Job.from_json(record["spec"])
    keys = (INPUT, UPLOADED) if job.embeddings else (INPUT,)
    names = [key[shard].name for key in keys for shard in range(job.shards)]
    stored = broker.call(broker.redis.hmget, job_key(job_id, BLOBS), names)
    if job.kind not in SELF_CONTAINED or None in stored:  # its embeddings may be spent
        return False
    manifests = {name: json.loads(manifest) for name, manifest in zip(names, stored, strict=True)}
    if record["format"] == "1":
        for name in names[job.shards :]:
            manifests[name]["fields"][0]["name"] = BARE  # the embeddings' one field had a name of its own
    # A setting that the old version lacked takes the value that the job's recipe gives it.
    job = replace(job, settings=Settings.choose(**json.loads(record["spec"])["settings"]))
    return ledger.restart(job_id, record, job, PIPELINES[job.kind], manifests)


def _numbers(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", version)))
