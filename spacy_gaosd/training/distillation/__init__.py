"""Training the small ready-made pipeline to copy a transformer pipeline."""
