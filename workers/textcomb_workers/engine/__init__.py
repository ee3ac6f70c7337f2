"""A job as data, and what runs its units. It knows nothing of texts."""
