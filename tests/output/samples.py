"""Text that a spreadsheet, a browser or a terminal might take for code."""

AWKWARD_NAMES = ["=1+1", "@sum", "-x", "<b onclick='f()'>"]
AWKWARD_LABELS = [
    "</script><script>document.title='run'</script>",
    "[bold red]x[/]",
    "\x1b[31mred",
    'a,"b"',
    "x & y",
    "(0, 5]",
    "žena",
    ":smile: {{ 7 * 7 }}",
]
