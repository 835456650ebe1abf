"""Our speed and memory, beside what a spaCy or Hugging Face user would run without us."""
