"""Exact and near copies. docs/duplicates.md has the rule."""
