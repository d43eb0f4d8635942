"""Launcher: `python cli.py ...` is `fairmark ...`."""

from grader.commands import main

if __name__ == "__main__":
    main()
