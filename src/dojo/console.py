"""The terminal that results are printed to."""

import io
import sys


def tolerate_any_character() -> None:
    """Japanese on a terminal that cannot show it comes out as escapes, instead of ending the run."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
