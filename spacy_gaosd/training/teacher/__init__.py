"""The teacher: a mix of large models that labels text for small ones. It is not shipped."""
