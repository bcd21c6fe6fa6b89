"""What the two papers claim, and the runs that test it. See docs/claims.md.

A *lab* holds data and runs this folder's scenarios on it. A claim names a *measurement*, which
takes a lab, and a *rule*, which takes the measurement's figures and nothing else.
"""
