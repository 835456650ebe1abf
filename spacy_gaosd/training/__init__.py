"""Training, adapting, distilling and measuring a pipeline."""
