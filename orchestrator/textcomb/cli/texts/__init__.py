"""The commands that read texts and make no map."""
