"""From exploration to evidence: tests that allow for the search."""
