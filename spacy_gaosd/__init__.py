"""Toxic span detection for spaCy. Entry points register the component: no import is needed."""

__version__ = "0.1.0"
