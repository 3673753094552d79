"""The errors that ruisui raises on purpose. Each message gives the value, the likely cause and the next step."""

from numbers import Integral


class RuisuiError(Exception):
    """A problem that the user can put right. The command line prints it and exits 2."""


class InputError(RuisuiError, ValueError):
    """A file, text or option that cannot be used as it is."""


class ModelFileError(InputError):
    """A model file that is damaged, of another kind or from a later release."""


class NothingLearnedError(InputError):
    """Training that ran to its end and left the model as it began."""


class UnknownWordError(RuisuiError, KeyError):
    """A word that has no vector, and no evidence to make one from."""

    __str__ = Exception.__str__  # KeyError would wrap the message in quotes


class OutputError(RuisuiError, OSError):
    """A result that cannot be written."""


class DivergedError(RuisuiError, ArithmeticError):
    """Training whose loss blew up."""


class MissingExtraError(RuisuiError, ImportError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)  # so that it can be pickled, as on a cluster

    def __str__(self) -> str:
        feature, extra = self.args
        return f"{feature} needs the '{extra}' extra. Install it with: pip install 'ruisui[{extra}]'"


def whole_number(option: str, value: object, least: int = 1, most: int | None = None) -> int:
    """The value of an option as a plain int, which JSON can save as it cannot NumPy's."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        wanted = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{option} is {value!r}. Give a whole number {wanted}.")
    return int(value)
