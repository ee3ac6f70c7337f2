"""Celery delivers units; a ledger in Redis knows the truth about them. See docs/cluster.md."""
