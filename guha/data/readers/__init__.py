"""Readers: each turns one kind of file, database or frame into a `Source`."""
