"""Making a pipeline for many languages: their corpus, the n-gram model and the calibration."""
