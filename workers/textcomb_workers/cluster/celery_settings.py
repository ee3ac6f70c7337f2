"""Celery's settings. It routes, forks and reports; the ledger makes up for whatever it loses or repeats."""

import os

from textcomb_workers.cluster import BROKER_VARIABLE
from textcomb_workers.cluster.broker import CONNECT_SECONDS, REPLY_SECONDS
from textcomb_workers.cluster.keys import PREFIX, QUEUE

broker_url = os.environ.get(BROKER_VARIABLE)
broker_connection_max_retries = None
broker_connection_retry_on_startup = True
broker_channel_error_retry = True  # a full Redis must not end the worker
broker_transport_options = {
    "global_keyprefix": PREFIX,
    "ack_emulation": False,  # leases take the place of the visibility timeout
    "priority_steps": [0],
    "socket_connect_timeout": CONNECT_SECONDS,
    "socket_timeout": REPLY_SECONDS,
    "socket_keepalive": True,
    "health_check_interval": 5,  # notices a connection that the network dropped in silence
    "max_retries": 0,  # for publishing: the ledger sends again
}

accept_content = ["json"]
task_serializer = "json"
task_default_queue = QUEUE.removeprefix(PREFIX)
task_ignore_result = True

# With these two, a worker takes a message only when it has a free slot.
task_acks_late = True
worker_prefetch_multiplier = 1

# For a unit that hangs. The longest, which trains the map of millions of documents, takes minutes.
task_soft_time_limit = 6 * 3600
task_time_limit = task_soft_time_limit + 60

worker_consumer = "textcomb_workers.cluster.worker.consumer:Consumer"
worker_cancel_long_running_tasks_on_connection_loss = False
worker_lost_wait = 1.0  # how long the slot of a killed process stays taken
worker_proc_alive_timeout = 60.0  # a loaded machine may be slow to start a process
worker_send_task_events = True
