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


class AccessError(SpamoddsError):
    """The token is missing or wrong."""


class NotFoundError(SpamoddsError):
    """No report has the given id."""


class StoreError(SpamoddsError):
    """The feedback store cannot be read or written. Trying again later may work."""


class StoreVersionError(StoreError):
    """The feedback store is from a newer version."""


class FramingError(InputError):
    """The client broke the protocol."""


class IdleError(SpamoddsError):
    """The client went silent."""


class BusyError(SpamoddsError):
    """There is no room for this client."""
