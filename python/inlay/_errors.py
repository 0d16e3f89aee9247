import re

_DEFINE_FIRST = "If Python defined it, define it again as it was saved, and then call load."


class Error(ValueError):
    """What Inlay raises when it refuses a call. The message names the place and the cause."""

    __module__ = "inlay"


def from_cpp(message: bytes) -> Error:
    """Return a C++ exception's error, with entities and options as Python knows them."""
    text = message.decode(errors="backslashreplace")
    text = re.sub(r"\bentity (\d+)v(\d+)\b", _entity_as_integer, text)
    text = re.sub(r"(?<=would be lost\. ).* with inlay::Upgrades\.", _DEFINE_FIRST, text)
    return Error(re.sub(r"See (?:Load|Sql)Options::(\w+)\.", r"Raise \1.", text))


def _entity_as_integer(match: re.Match[str]) -> str:
    bits = int(match[2]) << 32 | int(match[1])
    return f"entity {bits - (bits >> 63 << 64)}"
