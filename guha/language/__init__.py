"""Coefficients, literals and cedents: what may be said, how much, and how it is spelled."""
