"""What several tests of the output share."""

# Text that a spreadsheet, a browser or a terminal might take for code.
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
LONG_NAMES = [f"how_satisfied_are_you_with_the_services_of_your_district_no{n}" for n in "123"]


def wait_for(page):
    """The page, once it has unpacked its rules."""
    page.wait_for_selector("[aria-busy]", state="detached")
    return page
