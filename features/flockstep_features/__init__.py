"""Features: confinement, checks, values, the reference model, verdicts and review."""
