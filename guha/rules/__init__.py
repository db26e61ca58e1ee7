"""The table of rules, short lists and export."""
