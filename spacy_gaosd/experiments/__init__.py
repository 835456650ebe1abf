"""Runs that compare systems, and the tables that are made from their results."""
