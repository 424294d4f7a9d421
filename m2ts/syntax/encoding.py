"""Reading a file in the encoding that it declares, without losing the places of its bytes."""

import codecs
import re
from bisect import bisect_right
from itertools import accumulate
from tokenize import detect_encoding

# A function and its parts begin and end at a space or a colon.
PIECE = re.compile(rb"[^\s:]+|\s+|:")
FIRST_LINES = re.compile(rb"([^\r\n]*+)(?:\r\n?|\n)?([^\r\n]*+)")


def declared_encoding(source: bytes) -> str:
    """What a Python file's coding line names. It is UTF-8 where Python could not obey that."""
    first_lines = FIRST_LINES.match(source)
    assert first_lines is not None
    # `tokenize`, unlike the interpreter, wants these two lines to be UTF-8.
    lines = (line.decode(errors="replace").encode() + b"\n" for line in first_lines.groups())
    try:
        encoding, _ = detect_encoding(lines.__next__)
        if encoding.startswith("utf-8") or b"# coding".decode(encoding) != "# coding":
            return "utf-8"
        _as_utf8(source.decode(encoding, "surrogateescape"))
    except (SyntaxError, LookupError, UnicodeError):
        return "utf-8"
    return encoding


def _as_utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Transcoded:
    """A file as UTF-8. Bytes that its encoding lacks stay as they are."""

    def __init__(self, source: bytes, encoding: str) -> None:
        pieces = PIECE.findall(source)
        decode = codecs.getincrementaldecoder(encoding)("surrogateescape").decode
        recoded = [_as_utf8(decode(piece)) for piece in pieces]
        self.utf8 = b"".join([*recoded, _as_utf8(decode(b"", True))])
        self._starts = [0, *accumulate(map(len, recoded))]
        self._original_starts = [0, *accumulate(map(len, pieces))]

    def original(self, offset: int) -> int:
        """Where an offset into `utf8` lies in the file."""
        piece = bisect_right(self._starts, offset) - 1
        return self._original_starts[piece] + offset - self._starts[piece]
