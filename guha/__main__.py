"""`python -m guha` is the `guha` command."""

from guha.cli import main

if __name__ == "__main__":
    main()
