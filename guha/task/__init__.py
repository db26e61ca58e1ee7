"""The schema of a task, and YAML read into it."""
