"""GAOSD: GPT-2 as a writer of marked posts, its rewards, and the dual loop."""
