"""ClubRS, in the clear and under encryption."""
