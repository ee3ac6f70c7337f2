"""A result's themes: tagging its rows, keeping the tags in step with it, and counting them."""
