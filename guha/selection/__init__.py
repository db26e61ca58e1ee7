"""Short lists: which of the true rules to keep, and which to show first."""
