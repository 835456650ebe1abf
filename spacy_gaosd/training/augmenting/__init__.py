"""More labelled text for anyone's spans, from the dual loop's generator and filter."""
