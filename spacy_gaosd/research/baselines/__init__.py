"""Skoltech's baselines that are fitted in one go, with no gradient steps."""
