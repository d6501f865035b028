"""Users' text, made safe to show."""


def printable(line: str) -> str:
    """With control characters written out, so that a file's name or text cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in "\u00a0\u3000" else ascii(c)[1:-1] for c in line)
