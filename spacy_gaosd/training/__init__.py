"""Training, distilling and measuring a pipeline."""
