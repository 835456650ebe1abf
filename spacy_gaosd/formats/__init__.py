"""Files in and out: tables, labelling tools' exports and .spacy corpora."""
