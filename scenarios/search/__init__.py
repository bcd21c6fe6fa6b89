"""Searching schedules, faults and attacker's moves for a run that breaks a property."""
