"""The heads of the papers' other systems."""
