"""What a Python file defines, and what it does with functions other than call them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node

from m2ts.documenting.hierarchy import Class
from m2ts.documenting.python_scope import VARIABLE, Scope, last_name
from m2ts.documenting.reasons import Place, Reason
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.source_text import SourceText

GRAMMAR = GRAMMARS["python"]
# Nodes whose children are values that are kept, or passed on.
HOLDERS = set(
    "list tuple set expression_list parenthesized_expression conditional_expression "
    "boolean_operator".split()
)
# Nodes that bind variables, with the field that names them and the one that holds their value.
BINDERS = {
    "assignment": ("left", "right"),
    "for_statement": ("left", ""),
    "for_in_clause": ("left", ""),
    "as_pattern": ("alias", ""),
    "named_expression": ("name", "value"),
    "default_parameter": ("name", "value"),
    "typed_default_parameter": ("name", "value"),
    "pair": ("", "value"),
}
PATTERNS = set(
    "parameters typed_parameter pattern_list tuple_pattern list_pattern list_splat_pattern "
    "dictionary_splat_pattern as_pattern_target".split()
)
CALLBACK_KEYWORDS = {"key", "target", "default_factory"}
COMPUTED_DOCSTRING = re.compile(
    r"""[(\s]*+(?:(?:\w++\.)?(?:dedent|cleandoc|gettext|_)\([(\s]*+|__doc__\s*+=\s*+)?\w{0,2}["']"""
)
COMMENT_AFTER = re.compile(rb"[ \t;]*#")
PRIVATE_NAME = re.compile(r"(?!__\w+__$)_.*")
SEQUENCES = {"list", "tuple", "expression_list"}
QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
READS_DOCSTRING = {"__doc__", "getdoc", "help"}
LISTS_MEMBERS = {"__dict__", "dir", "getmembers", "globals", "vars", "Fire"}


@dataclass(frozen=True)
class Definition:
    place: Place
    own: Scope
    around: Scope
    heads: list[str]  # a function's decorators, or a class's bases
    reason: Reason | None = None  # that a function's body gives

    @property
    def name(self) -> str:
        return self.place[1]


class Outline:
    """Of a file in UTF-8."""

    def __init__(self, source: bytes, path: Path) -> None:
        self.path = path
        self.module = Scope(module_name(path))
        self.functions: list[Definition] = []
        self.classes: list[Definition] = []
        # Each name that is used as a value, with its scope and the function that it is passed to.
        self.uses: set[tuple[str, Scope, str]] = set()
        self.docstrings_read: set[tuple[str, Scope]] = set()
        self._export_lists: list[set[str]] = []
        parse = GRAMMAR.parse(source, wrapped=False)
        self._parse, self._text = parse, SourceText(parse.source)
        pending = [(node, parse.root, self.module) for node in parse.root.named_children]
        while pending:
            node, parent, scope = pending.pop()
            if node.type in ("function_definition", "class_definition"):
                scope = self._define(node, parent, scope)
            else:
                self._note(node, scope)
            if not node.is_error:  # within which a method's class is unknown
                pending += [(c, node, scope) for c in node.named_children if c.child_count]
        del self._parse, self._text  # every outline of a program is kept at once
        # If anything else is done with `__all__`, only running the file would tell what it holds.
        is_known = 0 < len(self._export_lists) == source.count(b"__all__")
        self._exports = set().union(*self._export_lists) if is_known else None

    @property
    def scopes(self) -> list[Scope]:
        return [self.module, *(definition.own for definition in [*self.functions, *self.classes])]

    def is_public(self, scope: Scope) -> bool:
        """Whether a function or class is part of the module's interface, as PEP 8 has it."""
        if (around := scope.parent) is None:
            return True
        name = last_name(scope.name)
        if around is self.module and self._exports is not None:
            return name in self._exports
        is_local = around is not self.module and around.cls is None
        return not is_local and not PRIVATE_NAME.fullmatch(name) and self.is_public(around)

    def _define(self, node: Node, parent: Node, around: Scope) -> Scope:
        identifier = node.child_by_field_name("name") or node
        name = self._parse.text(identifier)
        place = self._text.line(identifier.start_byte), name
        own = Scope(f"{around.name}.{name}", around)
        around.bind(name, own.name)
        if node.type == "class_definition":
            own.cls = Class()
            listed = _parts(node.child_by_field_name("superclasses"))
            bases = [self._head(base) for base in listed if base.type != "keyword_argument"]
            self.classes.append(Definition(place, own, around, bases))
        else:
            own.parameters = self._variables(node.child_by_field_name("parameters"))
            own.bindings = {parameter: {VARIABLE} for parameter in own.parameters}
            above = _parts(parent)[:-1] if parent.type == "decorated_definition" else []
            decorators = [self._head(decorator) for decorator in above]
            # A syntax error can part a method from its class.
            is_adrift = (
                around is self.module and node.start_point.column and self._parse.root.has_error
            )
            reason = Reason.BROKEN if is_adrift else self._judge_body(node)
            self.functions.append(Definition(place, own, around, decorators, reason))
        return own

    def _judge_body(self, function: Node) -> Reason | None:
        if not (body := _parts(function.child_by_field_name("body"))):
            return Reason.BROKEN
        first = self._parse.text(body[0])
        if COMPUTED_DOCSTRING.match(first):
            return Reason.COMPUTED
        # Linters object to a placeholder once there is a docstring to fill the body.
        if len(body) == 1 and first in ("pass", "..."):
            return Reason.STUB
        # A body on the `def` line has to move, and a comment after it may be meant for either.
        return Reason.DIRECTIVE if self._is_inline_with_comment(body) else None

    def _is_inline_with_comment(self, body: list[Node]) -> bool:
        text, start, end = self._text, body[0].start_byte, body[-1].end_byte
        before = text.source[text.line_starts[text.line(start) - 1] : start]
        return not before.isspace() and COMMENT_AFTER.match(text.source, end) is not None

    def _note(self, node: Node, scope: Scope) -> None:
        kind, part = node.type, node.child_by_field_name
        if kind in ("assignment", "augmented_assignment") and scope is self.module:
            self._note_exports(part("left"), part("right"))
        if kind in HOLDERS:
            self._use(_parts(node), scope)
        elif kind in BINDERS:
            target, value = map(part, BINDERS[kind])
            for name in self._variables(target):
                scope.bind(name, VARIABLE)
            self._use([value], scope)
        elif kind == "call":
            self._note_call(self._dotted(part("function")), _parts(part("arguments")), scope)
        elif kind == "attribute":
            attribute = self._dotted(part("attribute"))
            scope.lists_members |= attribute == "__dict__"
            if attribute == "__doc__":
                self.docstrings_read.add((self._dotted(part("object")), scope))
                self._use([part("object")], scope)
        elif kind == "return_statement":
            scope.returns.update(map(self._dotted, _parts(node)))
        elif kind in ("import_statement", "import_from_statement"):
            self._note_import(node, scope)

    def _note_exports(self, target: Node | None, value: Node | None) -> None:
        if value and value.type in SEQUENCES and self._dotted(target) == "__all__":
            names = [QUOTED_NAME.fullmatch(self._parse.text(part)) for part in _parts(value)]
            if all(names):
                self._export_lists.append({name[1] for name in names if name})

    def _note_call(self, callee: str, arguments: list[Node], scope: Scope) -> None:
        scope.calls.add(callee)
        name = last_name(callee)
        if name == "getattr" and len(arguments) > 1:
            is_fixed = arguments[1].type == "string"
            name = self._parse.text(arguments[1])[1:-1] if is_fixed else "__dict__"
        scope.lists_members |= name in LISTS_MEMBERS
        if name == "Fire":  # which makes each member a command, with its docstring as help
            self.docstrings_read.add((VARIABLE, scope))
        elif name in READS_DOCSTRING and arguments:
            self.docstrings_read.add((self._dotted(arguments[0]), scope))
        for argument in arguments:
            if argument.type != "keyword_argument":
                self._use([argument], scope, callee)
            elif self._dotted(argument.child_by_field_name("name")) not in CALLBACK_KEYWORDS:
                self._use([argument.child_by_field_name("value")], scope, callee)

    def _note_import(self, node: Node, scope: Scope) -> None:
        origin = node.child_by_field_name("module_name")
        module = self._absolute(self._parse.text(origin)) if origin else ""
        if any(part.type == "wildcard_import" for part in _parts(node)):
            scope.bind("*", module)
        for imported in node.children_by_field_name("name"):
            alias = imported.child_by_field_name("alias")
            name = self._parse.text(imported.child_by_field_name("name") or imported)
            if not alias:
                name = name.partition(".")[0]
            scope.bind(self._dotted(alias) if alias else name, f"{module}.{name}".lstrip("."))

    def _absolute(self, module: str) -> str:
        rest = module.lstrip(".")
        dots = len(module) - len(rest)
        if not 0 < dots <= len(self.path.parents):
            return rest
        return f"{_dotted_path(self.path.parents[dots - 1])}.{rest}".rstrip(".")

    def _use(self, values: Iterable[Node | None], scope: Scope, callee: str = VARIABLE) -> None:
        names = set(map(self._dotted, values)) - {VARIABLE}
        self.uses.update((name, scope, callee) for name in names)

    def _variables(self, target: Node | None) -> set[str]:
        names, pending = set(), [target] if target else []
        while pending:
            node = pending.pop()
            if node.type == "identifier":
                names.add(self._parse.text(node))
            elif node.type in PATTERNS:
                pending += _parts(node)
            elif node.type.endswith("default_parameter"):
                pending += _parts(node)[:1]
        return names

    def _head(self, node: Node) -> str:
        """The name in `@name`, `@name(...)` or a base's `name[...]`."""
        is_decorator = node.type == "decorator"
        head = next(iter(_parts(node)), node) if is_decorator else node
        if head.type == ("call" if is_decorator else "subscript"):
            head = _parts(head)[0]
        return self._dotted(head)

    def _dotted(self, node: Node | None) -> str:
        attributes = []
        while node and node.type == "attribute":
            attributes.append(self._dotted(node.child_by_field_name("attribute")))
            node = node.child_by_field_name("object")
        first = self._parse.text(node) if node and node.type == "identifier" else VARIABLE
        return ".".join([first, *reversed(attributes)])


def _parts(node: Node | None) -> list[Node]:
    """Its children, less comments and punctuation."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def module_name(path: Path) -> str:
    return _dotted_path(path.parent if path.stem == "__init__" else path)


def _dotted_path(path: Path) -> str:
    return ".".join(path.parts).removesuffix(".py")
