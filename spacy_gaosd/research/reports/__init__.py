"""The docs' tables and plots, made from the experiments' results."""
