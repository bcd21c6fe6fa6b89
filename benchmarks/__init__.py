"""veilsim and its peers, timed side by side. See docs/performance.md."""
