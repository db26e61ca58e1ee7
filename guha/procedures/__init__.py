"""The procedures of GUHA. Each says what to count and how to judge it."""
