"""The teacher: a large model with a head for each source, which is not shipped."""
