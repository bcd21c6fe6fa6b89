"""The kernel: actors, virtual time and a network that carries bytes."""
