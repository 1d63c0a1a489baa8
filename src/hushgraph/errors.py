"""The errors that a user can cause, and so can fix."""


class InputError(ValueError):
    """Bad input. The message names the cause and the fix; the command line exits with 2."""
