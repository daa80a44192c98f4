"""The one exception that users are meant to see."""


class InputError(Exception):
    """Bad input or a refusal. The message names the cause and the remedy."""
