"""Errors whose messages are written for the user."""

from .i18n import tr


class InputError(ValueError):
    """The user's input is invalid. The message names the cause."""


class InputTypeError(InputError, TypeError):
    """A value has a type that cannot be converted to a number."""


class TrainingError(InputError):
    """Training cannot continue with these settings."""


def check_limit(count: int, limit: int, message: str, **values: object) -> None:
    """Raise InputError if `count` exceeds `limit`. `message` is an unformatted `tr(...)`.

    Its fields may be {count}, {limit}, and the names of `values`.
    """
    if count > limit:
        raise InputError(tr("".join(message), count=count, limit=limit, **values))
