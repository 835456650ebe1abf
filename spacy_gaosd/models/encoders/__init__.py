"""Encoders split texts into pieces, and give each piece a vector."""
