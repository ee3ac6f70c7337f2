"""A map after its run: new texts are placed on it or added to it, and follow its user's corrections."""
