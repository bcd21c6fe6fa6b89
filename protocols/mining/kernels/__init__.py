"""The compiled inner loops. Importing one of these modules loads numba, so callers do it late."""
