"""The neural tagger: an encoder and a head."""
