"""Failures that are shown to the user as one message, without a traceback."""


class TiecastError(Exception):
    """A failure whose message names its cause in the user's words."""


class InputError(TiecastError, ValueError):
    """A file, an option or a setting is wrong or ambiguous."""


class NotApplicable(TiecastError):
    """This data cannot serve a study, a method or an analysis; the message says what it lacks."""
