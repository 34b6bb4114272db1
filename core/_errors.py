"""The one error that users are meant to see."""

from core._remedies import Remedy, remedies_in


class InputError(ValueError):
    """A file, setting or text that cannot be used. The message names the cause and the remedy."""

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The arguments that the message asks for."""
        return remedies_in(str(self))
