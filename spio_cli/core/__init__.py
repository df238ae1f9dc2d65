"""What every other room shares: errors, findings, options, limits, and the context of a run."""
