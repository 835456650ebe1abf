"""Runs that compare systems."""
