"""Simulated attacks on the recommender. Each is a function of the attacker's view alone."""
