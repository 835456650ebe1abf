"""The loop that trains the tagger and the generator together."""
