"""The words of a language, the mistakes that its writers make, and the search for near words."""
