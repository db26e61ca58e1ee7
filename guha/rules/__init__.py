"""The table of rules, their order, and the rows that they cover."""
