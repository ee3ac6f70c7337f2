"""Finds the clusters."""
