"""Heads turn piece features into a probability for each character range."""
