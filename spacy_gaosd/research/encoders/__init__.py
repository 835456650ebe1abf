"""The encoders of the papers' other systems."""
