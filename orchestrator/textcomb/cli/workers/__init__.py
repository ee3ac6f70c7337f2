"""The commands that start workers, and manage their jobs."""
