"""Help with tasks: a first one fitted to a table, and why one found nothing."""
