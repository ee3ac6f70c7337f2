"""Sentence embeddings: the user's own, or those of `--model`."""
