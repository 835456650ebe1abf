"""Code that needs no model: offsets, words, decoding, metrics, disguises, phrases and results."""
