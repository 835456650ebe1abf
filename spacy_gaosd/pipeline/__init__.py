"""The spaCy component and tokenizer, and the steps from a text to its result."""
