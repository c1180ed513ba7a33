"""The one exception that is shown to a user as a line of text, with no traceback."""


class DojoError(Exception):
    """Something that the user can put right. The message names the file or option, and the cause."""
