"""Making a pipeline for many languages: their corpus, the n-gram vote and the calibration."""
