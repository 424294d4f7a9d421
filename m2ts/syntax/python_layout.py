"""Python's comments, indentation and line breaks, where tree-sitter's scanner trips on them."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from m2ts.syntax.limits import BeyondLimit

Span = tuple[int, int]

# The scanner saves its open blocks in 1,024 bytes, and from 384 on it may write past them.
MAX_INDENTS = 380
INDENT = re.compile(rb"\n(?:[ \t\f\r]*+(?:#.*+)?\n)*+([ \t\f\r]*+(?:\\\r?\n[ \t\f\r]*+)*+)")
LONG_RUN = 100  # lines of comments

FIRST_CHARACTER = re.compile(rb"[ \t\f]*+([^\s#])")
COMMENT = re.compile(rb"#[^\r\n]*+")
COMMENT_RUN = re.compile(rb"#[^\r\n]*+(?:\s*+#[^\r\n]*+)*+")
# From 3.12, a replacement field may hold the quotes that its string is in.
FIELD = rb"""\{(?:"[^"\n]*+"|'[^'\n]*+'|\{[^{}\n]*+\}|[^{}\n]){0,200}+\}"""


def _string(quote: bytes, field: bytes) -> bytes:
    """A pattern for a literal, which ends with its line or the file if it is never closed."""
    character = rb"[^\n]" if len(quote) == 1 else rb"[\s\S]"
    return rb"%b(?:%b\\\r\n|\\[^{]|(?!%b)%b)*+(?:%b|\n)?" % (quote, field, quote, character, quote)


QUOTES = (b'"""', b"'''", b'"', b"'")
TOKENS = {
    b"comments": COMMENT_RUN.pattern,
    b"formatted": rb"\b(?i:[ft]r?|r[ft])(?:%b)"
    % b"|".join(_string(quote, rb"\{\{|%b|" % FIELD) for quote in QUOTES),
    b"string": b"|".join(_string(quote, b"") for quote in QUOTES),
    b"opening": rb"[(\[{]",
    b"closing": rb"[)\]}]",
    b"line_end": rb"\\?\r?\n",
}
TOKEN = re.compile(b"|".join(b"(?P<%b>%b)" % named for named in TOKENS.items()))


def check_indents(source: bytes) -> None:
    """Each open block has its own indentation, so this bounds them even in broken code."""
    if len(set(INDENT.findall(source))) > MAX_INDENTS:
        raise BeyondLimit(f"too deep: it has more than {MAX_INDENTS} levels of indentation")


def comments(source: bytes) -> Iterator[Span]:
    for run in _tokens("comments", source):
        yield from _comments_in(run)


def with_plain_layout(source: bytes) -> bytes:
    """Blank what Python passes over and the scanner does not."""
    return _blanked(source, _stumbling_blocks(source))


def _stumbling_blocks(source: bytes) -> Iterator[Span]:
    breaks: list[Span] = []  # line ends and comments within brackets that are still open
    opened: list[int] = []  # how many of those came before each open bracket
    is_below_decorator = source.lstrip().startswith(b"@")
    for token in TOKEN.finditer(source):
        match token.lastgroup:
            case "opening":
                opened.append(len(breaks))
            case "closing" if opened:  # within brackets, a line may be indented less than its block
                first = opened.pop()
                yield from breaks[first:]
                del breaks[first:]
            case "comments" | "line_end" if opened:
                breaks.append(token.span())
            case "line_end" if code := FIRST_CHARACTER.match(source, token.end()):
                is_below_decorator = code[1] == b"@"
            case "comments" if is_below_decorator:  # as may a comment below a decorator
                yield from _comments_in(token)
            case "formatted" if b":=" in token[0]:  # the `=` of `{a:=^9}` is taken for a walrus
                first, last = token[0].find(b"{"), token[0].rfind(b"}")
                if 0 < first < last:
                    yield token.start() + first, token.start() + last + 1


def without_long_comments(source: bytes) -> bytes:
    """Blank the inside of long runs of comments, as the scanner rereads a run at each line."""
    if source.count(b"#") < LONG_RUN or not any(map(_is_long, COMMENT_RUN.findall(source))):
        return source
    runs = (run for run in _tokens("comments", source) if _is_long(run[0]))
    return _blanked(source, (comment for run in runs for comment in _idle_comments(run)))


def _is_long(run: bytes) -> bool:
    return run.count(b"\n") >= LONG_RUN


def _idle_comments(run: re.Match[bytes]) -> Iterator[Span]:
    """Those that cannot begin or end a block's share of a run: a new least indentation may."""
    spans = _comments_in(run)
    kept, least = {0, len(spans) - 1}, float("inf")
    for index, ((_, previous_end), (start, _)) in enumerate(pairwise(spans), 1):
        indent = run.string[previous_end:start].rpartition(b"\n")[2]
        if (width := len(indent.replace(b"\t", b" " * 8))) < least:
            least = width
            kept |= {index - 1, index}
    return (span for index, span in enumerate(spans) if index not in kept)


def _comments_in(run: re.Match[bytes]) -> list[Span]:
    return [comment.span() for comment in COMMENT.finditer(run.string, *run.span())]


def _tokens(kind: str, source: bytes) -> Iterator[re.Match[bytes]]:
    return (token for token in TOKEN.finditer(source) if token.lastgroup == kind)


def _blanked(source: bytes, spans: Iterable[Span]) -> bytes:
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = b" " * (end - start)
    return bytes(result)
