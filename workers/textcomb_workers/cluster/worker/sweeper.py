"""The thread that has a worker's store swept when the ledger says that it is time.

Each sweep is a process of its own: the S3 client must not live in a process that forks, and a dead mount must
not hang it.
"""

import hashlib
import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from textcomb_workers.cluster import BROKER_VARIABLE, STORE_VARIABLE
from textcomb_workers.cluster.broker import Broker
from textcomb_workers.cluster.ledger import Ledger
from textcomb_workers.errors import BrokerError

POLL_SECONDS = 2
RETRY_SECONDS = 30
LIMIT_SECONDS = 1800

log = logging.getLogger(__name__)


def sweep_once(url: str, store: str) -> str | None:
    """Returns what went wrong, if anything."""
    command = [sys.executable, "-m", "textcomb_workers.cluster.sweep"]
    env = os.environ | {BROKER_VARIABLE: url, STORE_VARIABLE: store}
    try:
        ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=LIMIT_SECONDS)
    except (subprocess.TimeoutExpired, OSError) as error:
        return str(error)
    if ended.returncode:
        return ended.stderr.strip() or "The sweep was killed."
    if ended.stderr:
        log.warning("%s", ended.stderr.strip())
    return None


def start_sweeper(url: str, store: str) -> None:
    def run() -> None:
        ledger, name = Ledger(Broker(url)), hashlib.sha256(store.encode()).hexdigest()[:8]
        problem = None
        while True:
            time.sleep(RETRY_SECONDS if problem else POLL_SECONDS)
            with suppress(BrokerError):  # the heartbeat reports it
                if problem or ledger.claim_sweep(name):
                    last, problem = problem, sweep_once(url, store)
                    if problem and not last:
                        log.warning("The store could not be swept, and will be tried again. %s", problem)

    threading.Thread(target=run, name="sweeper", daemon=True).start()
