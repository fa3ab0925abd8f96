"""The order of files."""

import re


def counting_order(name: str) -> str:
    """Browsers list a folder in no order. By this key, curve 9 comes before curve 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
