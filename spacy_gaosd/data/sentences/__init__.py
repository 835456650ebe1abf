"""Model-written sentences: some to train on, and others to audit a pipeline with."""
