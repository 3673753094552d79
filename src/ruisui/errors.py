"""The errors that ruisui raises on purpose. Each message gives the value, the likely cause and the next step."""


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
