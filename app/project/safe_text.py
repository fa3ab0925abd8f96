"""Keeping names from users' files harmless in documents and in paths."""

import re

# Control characters, direction overrides, and the halves that an undecodable file name leaves.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_STEM_BYTES = 100


def printable(text: str) -> str:
    """One line that any document can hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def safe_stem(name: str) -> str:
    """Part of a file name that means nothing special to any shell or file system."""
    plain = re.sub(r"[^\w.-]+", "_", name).encode()[-_LONGEST_STEM_BYTES:].decode(errors="ignore")
    plain = plain.strip("._-") or "curve"
    return f"_{plain}" if _WINDOWS_DEVICE.match(plain) else plain
