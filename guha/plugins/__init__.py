"""The quantifier contract, discovery, and the checks that a plugin author can run."""
