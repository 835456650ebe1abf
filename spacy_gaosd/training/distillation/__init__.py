"""Training the fast pipeline to copy a transformer pipeline."""
