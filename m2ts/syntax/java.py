"""Java, through version 25."""

import re

import tree_sitter_java
from tree_sitter import Node

from m2ts.syntax.grammar import Cut, Grammar, Parse
from m2ts.syntax.java_docs import doc_comment
from m2ts.syntax.java_forms import masked, with_known_forms
from m2ts.syntax.limits import BeyondLimit

UNICODE_ESCAPE = re.compile(r"(?<!\\)\\u+([0-9a-fA-F]{4})")
# A `<` may compare or begin type arguments, and a `(` may begin a cast, a lambda or a group.
# Recovering from an error takes memory that is quadratic in those left open.
OPEN_ANGLES = re.compile(rb"<(?:[\w\s.,?\[\]]++<)++")
MAX_OPEN = 500


def _leaves_too_much_open(source: bytes) -> bool:
    angles = (run.count(b"<") for run in OPEN_ANGLES.findall(source))
    return max([source.count(b"(") - source.count(b")"), *angles]) > MAX_OPEN


def _unqualified(name: re.Match[bytes]) -> bytes:
    return re.sub(rb"(?<!_)\.", b"_", name[0]) if name["arguments"] else name[0]


class Java(Grammar):
    name = "java"
    tree_sitter = tree_sitter_java.language()
    patterns = """
        [(method_declaration) (constructor_declaration) (compact_constructor_declaration)] @function
        [(line_comment) (block_comment)] @hidden
    """
    header = re.compile(
        rb"""^(?P<indent>[ \t]*+)
        (?:(?!(?:new|return|else|throw|record)\b)[\w$@<>\[\],.?&]++[ \t]++){0,20}
        (?!(?:if|for|while|switch|catch|try|synchronized)\b)(?P<name>[\w$]++)[ \t]*+
        \((?:[^;{}()]|\([^;()]{0,200}\)){0,2000}+\)\s*+(?:throws[\w\s,.]{1,500}+)?\{""",
        re.MULTILINE | re.VERBOSE,
    )
    wrapper = (b"class _ {", b"\n}")
    respellings = (
        # Tokenised corpora write `>>` as `> >`.
        (rb">(?: >)+=?", lambda shift: shift[0].replace(b" ", b"").ljust(len(shift[0]))),
        # A Unicode escape may stand inside a name, but is left alone as a character literal.
        (rb"(?<![\\'])\\(?=u+[0-9a-fA-F]{4})", b"_"),
        # A record pattern's type may be qualified, as in `case Shape.Dot(int x)`.
        (rb"(?<=[A-Za-z0-9])(?:\.[A-Z]\w*+)++(?P<arguments>\s*+\()?", _unqualified),
        # A package may be called `module`.
        (rb"\bmodule(?=\s*\.)", b"name__"),
        # An annotation may stand before the dots of a variable-arity parameter.
        (rb"@[\w.]+\s*(?=\.\.\.)", lambda annotation: b" " * len(annotation[0])),
    )
    last_resorts = (with_known_forms,)
    literals = frozenset({"string_literal", "character_literal"})
    operators = frozenset(
        {
            "assignment_expression",
            "binary_expression",
            "modifiers",
            "unary_expression",
            "update_expression",
        }
    )

    def made_safe(self, source: bytes) -> bytes:
        if _leaves_too_much_open(source) and _leaves_too_much_open(masked(source)):
            raise BeyondLimit(f"too deep: it leaves more than {MAX_OPEN} brackets open")
        return source

    def unescape(self, text: str) -> str:
        def letter(escape: re.Match[str]) -> str:
            character = chr(int(escape[1], 16))
            return character if character.isidentifier() or character.isdecimal() else escape[0]

        return UNICODE_ESCAPE.sub(letter, text) if "\\u" in text else text

    def doc(self, function: Node, parse: Parse, cuts: list[Cut]) -> str | None:
        return doc_comment(function, parse, cuts)
