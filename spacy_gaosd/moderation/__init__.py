"""What a moderation engineer does with a trained pipeline."""
