"""Commands that time guha beside its peers. See docs/performance.md."""
