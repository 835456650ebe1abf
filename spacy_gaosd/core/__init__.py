"""Text alone: offsets, words, decoding, metrics, disguises, phrases and results."""
