"""`textcomb serve`: the report over all rows, with editing, and a JSON interface. See docs/serve.md."""
