"""Executors schedule units: on threads here, or as Celery tasks."""
