"""The summary of a Java doc comment, in HTML or in Markdown, as plain text."""

import html
import re

from m2ts.corpus.paragraphs import first_paragraph, without_label
from m2ts.corpus.sentences import STOPS, first_sentence

BLOCK_TAG = re.compile(
    r"(?:^[ \t]*@[a-zA-Z]|\s@(?:param|returns?|throws|see|author)\b)", re.MULTILINE
)
TAG_TEXT = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+"
INLINE_TAG = re.compile(rf"\{{@(\w++)\s*+({TAG_TEXT})\}}")
LINK_TARGET = re.compile(r"([^\s(]*+(?:\([^)]*+\))?)\s*+(.*)", re.DOTALL)
INDEX_TERM = re.compile(r'"([^"]*+)"|(\S*+)')
HTML_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
HTML_TITLE = re.compile(r"(?is)\A\s*+<h([1-6])\b[^<>]*+>[^.]*?</h\1>(?=\s*+[^\s@])")
HTML_BLOCK = re.compile(r"(?i)</?(?:p|pre|[uod]l|li|h[1-6r]|table|blockquote|div)\b[^<>]*+>")
HTML_INLINE = re.compile(
    r"</?(?:[abiu]|[ABI]|(?i:abbr|big|cite|code|dfn|em|font|html|img|kbd|samp|small|span|strong"
    r"|sub|summary|sup|tt|var))(?:\s[^<>]*+)?/?>"
)
HTML_ENTITY = re.compile(r"&#?\w+;")
UNICODE_ESCAPE = re.compile(r"(?<!\\)\\u+((?![dD][89a-fA-F]|00[01])[0-9a-fA-F]{4})")

# Whichever of these comes first holds text in which no Markdown counts.
VERBATIM = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])|<(?P<address>\w++:[^\s<>]++)>"
    r"|(?<!`)(?P<ticks>`++)(?P<code>(?:.|\n(?![ \t]*+\n))+?)(?<!`)(?P=ticks)(?!`)"
    rf"|\{{@(?:code|literal)\b(?P<tagged>{TAG_TEXT})\}}"
)
LINK_TEXT = r"\[((?:[^\[\]]|\[[^\[\]]*+\])++)\]"
MARKDOWN = [
    (re.compile(r"\A\s*+(?:#{1,6} [^.\n]*+|[^.\n]++\n[ \t]*+(?:=++|-++))\n(?=\s*+[^\s@])"), ""),
    (re.compile(r"(?m)^[ \t]*+(?:#{1,6}|[-+*>]|1[.)]) "), "\n"),
    (re.compile(rf"!?{LINK_TEXT}\((?:[^()]|\([^()]*+\))*+\)"), r"\1"),
    (re.compile(rf"(?<![\w\]]){LINK_TEXT}\[[^\[\]]*+\]"), r"\1"),
    (re.compile(r"(?<![\w\]])\[#?([A-Za-z_][\w$./#]*+(?:\([^()]*+\))?)\]"), r"{@link \1}"),
    (re.compile(r"(?<![\w\]])\[(&#[^\[\]]++)\]"), r"\1"),  # a reference in backticks
    *[(re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?![\s*_])(.+?)(?<!\s)\1(?![\w*])", re.S), r"\2")]
    * 2,
]
FENCE = re.compile(r"^[ \t]*+(?:```[^`\n]*+|~~~.*+)$", re.MULTILINE)


def javadoc_summary(comment: str) -> str:
    comment = UNICODE_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), comment)
    if comment.lstrip().startswith("///"):
        text = _markdown_as_javadoc(re.sub(r"(?m)^[ \t]*+//++", "", comment))
    else:
        text = re.sub(r"\A\s*/\*+|(?<!\*)\*+/\s*\Z", "", comment)
        text = re.sub(r"(?m)^[ \t]*+(?:\*+|//+)", "", text)
    text = HTML_TITLE.sub("", without_label(HTML_COMMENT.sub("", text)))
    opening = INLINE_TAG.match(text.lstrip().removeprefix("<p>").lstrip())
    if opening and opening[1] in ("summary", "return"):  # the author has said where it ends
        return _plain_paragraph(opening[0])
    return first_sentence(_plain_paragraph(text))


def _plain_paragraph(text: str) -> str:
    text = INLINE_TAG.sub(_inline_tag, _before_block_tags(text))
    text = HTML_BLOCK.sub("\n\n", re.sub(r"(?i)<br\s*/?>", " ", text))
    text = HTML_INLINE.sub("", text)
    return first_paragraph(HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def _before_block_tags(text: str) -> str:
    for tag in BLOCK_TAG.finditer(text):
        before = text[: tag.start()]
        if before.rfind("{@") <= before.rfind("}"):  # it is not quoted, as in {@code @param}
            return before
    return text


def _inline_tag(tag: re.Match[str]) -> str:
    name, text = tag[1], tag[2].strip()
    if name in ("code", "literal"):
        return _verbatim(text)
    if name == "snippet":
        return "\n\n"
    if name.lower() == "inheritdoc":
        return "{@inheritDoc}"
    text = INLINE_TAG.sub(_inline_tag, text)
    if name in ("link", "linkplain", "value") and (link := LINK_TARGET.match(text)):
        return link[2] or _verbatim(link[1].lstrip("#").replace("#", "."))
    if name == "index" and (term := INDEX_TERM.match(text)):
        return term[1] or term[2] or ""
    if name == "return" and text:
        return f"Returns {text}{'' if text[-1] in '.!?' + STOPS else '.'} "
    return text


def _verbatim(text: str) -> str:
    """Text in which no later step will see markup."""
    return re.sub(r"[-&<>@*_`\[\]{}#+]", lambda mark: f"&#{ord(mark[0])};", text)


def _markdown_as_javadoc(text: str) -> str:
    text = VERBATIM.sub(_protected, FENCE.split(text, maxsplit=1)[0])
    for pattern, replacement in MARKDOWN:
        text = pattern.sub(replacement, text)
    return text


def _protected(span: re.Match[str]) -> str:
    return _verbatim(span[str(span.lastgroup)].strip())
