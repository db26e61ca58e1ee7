"""Counting and testing given rules on a table: typed ones, or those of an earlier result."""
