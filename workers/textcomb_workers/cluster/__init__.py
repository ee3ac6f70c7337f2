"""Jobs on Celery workers. The command line shows these defaults, so it imports nothing slow."""

import os

BROKER_VARIABLE = "TEXTCOMB_BROKER"
STORE_VARIABLE = "TEXTCOMB_STORE"
KEEP_DAYS = 7  # how long a job is kept after it ends
# The kinds of job that need nothing but their input. The others work on a map that their client holds.
SELF_CONTAINED = ("run", "correct", "duplicates")


def store_url(given: str | os.PathLike[str] | None) -> str | None:
    return os.fspath(given) if given else os.environ.get(STORE_VARIABLE)
