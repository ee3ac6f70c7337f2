"""What runs on a worker: the stages of a job, their kernels, and the Celery application."""

__version__ = "0.2.0"
