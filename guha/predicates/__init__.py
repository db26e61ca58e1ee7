"""The rows to which a rule applies, as a condition that polars or a database can evaluate."""
