"""Reading "1d1ot" and "i d i o t" as "idiot", before the encoder sees them."""
