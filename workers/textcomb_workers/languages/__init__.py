"""What textcomb knows of each language: word frequencies, stop words, negations and stems."""
