"""Runs the command line as `python -m shiwake`."""

from shiwake.cli import main

if __name__ == "__main__":
    main(prog_name="shiwake")
