"""Errors whose text is written for the owner: the cause, then the remedy."""


class IriisError(Exception):
    """Safe to show as it is."""


class SettingsError(IriisError):
    """A setting or a configuration file is wrong."""


class NotFoundError(IriisError):
    """The thing asked for does not exist."""


class ConflictError(IriisError):
    """The request contradicts something already recorded."""


class UnavailableError(IriisError):
    """A part that the request needs is down."""


class FileError(IriisError):
    """A file cannot be read or made. The text says why, and calls the file "it"."""


def root_cause(error: BaseException) -> BaseException:
    """The first real error inside nested exception groups."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def describe(error: BaseException) -> str:
    """One line about any error; many carry no message at all."""
    error = root_cause(error)
    if isinstance(error, IriisError):
        return str(error)
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
