"""Jobs on Celery workers. The command line shows these defaults, so this file imports nothing."""

BROKER_VARIABLE = "TEXTCOMB_BROKER"
KEEP_DAYS = 7  # how long a job is kept after it ends
# The kinds of job that need nothing but their input. The others work on a map that their client holds.
SELF_CONTAINED = ("run", "correct", "duplicates")
