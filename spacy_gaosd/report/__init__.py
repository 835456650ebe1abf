"""Showing results: in a terminal, on a page, in a plot."""
