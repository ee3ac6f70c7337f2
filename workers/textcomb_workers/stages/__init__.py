"""Stages load blobs, call kernels and save blobs. docs/design.md lists them and their blobs."""
