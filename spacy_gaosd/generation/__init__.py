"""GPT-2 as a writer of marked posts."""
