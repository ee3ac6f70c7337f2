"""The scripts that make the corrector's fitted files. docs/spelling.md says how to run them."""
