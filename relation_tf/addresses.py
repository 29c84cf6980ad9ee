"""Network addresses, as users write them."""

import re

from relation_tf.errors import RelationError, excerpt

_ADDRESS = re.compile(r"(?:(?P<host>[\w.-]+|\[[\da-fA-F:]+\]):)?(?P<port>\d{1,5})")


def checked_address(written: str | int, form: str = "PORT or HOST:PORT") -> str:
    """`HOST:PORT`. A port alone is on loopback."""
    match = _ADDRESS.fullmatch(str(written).strip())
    if not match or int(match["port"]) >= 2**16:
        raise RelationError(f"{excerpt(written)} is not an address. Write {form}.")
    return f"{match['host'] or '127.0.0.1'}:{match['port']}"
