"""What every other room shares: errors, findings, options, limits, and bytes coming in and going out."""
