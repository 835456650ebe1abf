"""The sources of training data."""
