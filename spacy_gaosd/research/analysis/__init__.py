"""The analyses of Skoltech's paper, for any pipeline and corpus."""
