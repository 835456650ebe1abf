"""GAOSD's detector of generated posts."""
