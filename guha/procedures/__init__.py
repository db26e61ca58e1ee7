"""The procedures of GUHA, a module for each. docs/architecture.md says how to add one."""
