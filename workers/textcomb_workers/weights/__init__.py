"""From corrected words to terms, and from their counts to TF-IDF weights."""
