"""Plug-ins to copy from. `veilsim new NAME` writes one out with its scenario."""
