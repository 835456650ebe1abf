"""What a saved pipeline is made of."""
