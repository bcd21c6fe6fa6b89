"""Mathematics and message types, free of I/O and of global randomness."""
