"""The corrector. docs/spelling.md has its method."""
