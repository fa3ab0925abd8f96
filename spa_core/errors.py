"""The one exception by which the engine refuses input."""


class InputError(ValueError):
    """Input that cannot be analysed. The message names the file, the cause and what to do."""
