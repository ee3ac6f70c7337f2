"""From the rows of the input to tokens and a vocabulary."""
