"""Outsourced rule mining: the RobFrugal family, FP-growth, Apriori and rules."""
