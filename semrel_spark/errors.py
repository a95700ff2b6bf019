"""Errors that are reported as one message, without a traceback."""


class SemrelError(Exception):
    """A failure with a known cause outside the program, such as a full disk."""

    exit_code = 1


class UserError(SemrelError):
    """A mistake in the command, the settings or the input."""

    exit_code = 2


class UnknownWord(UserError, KeyError):
    """A word that has no entry. The message gives the reason and near spellings."""

    __str__ = Exception.__str__  # KeyError would quote it
