"""The errors that users see. Each says, in one line, the cause and the remedy."""


class SpamoddsError(Exception):
    """Base of every error that spamodds raises on purpose."""


class InputError(SpamoddsError, ValueError):
    """A message, a path or an option cannot be used as given."""


class TooLargeError(InputError):
    """Input is past a stated limit."""


class DataError(InputError):
    """Labelled data cannot be read, or is not enough to train on."""


class ModelFileError(SpamoddsError):
    """A model file is missing, damaged or from a newer version."""
