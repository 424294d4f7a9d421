"""The types and methods that a Java file declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from m2ts.documenting.hierarchy import Class
from m2ts.documenting.reasons import Place, Reason
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.source_text import SourceText

GRAMMAR = GRAMMARS["java"]
INTERFACE_BODIES = {"interface_body", "annotation_type_body"}
BODIES = {"class_body", "enum_body", *INTERFACE_BODIES}
FUNCTIONS = {"method_declaration", "constructor_declaration", "compact_constructor_declaration"}
NOT_INHERITED = {"private", "static"}
NEXT_LINE_DIRECTIVE = re.compile(
    r"(?i)/[/*]\s*(?:noinspection|nosemgrep|codeql\[|lgtm|prettier-ignore|.*\bcheckstyle\b)"
)

# A member is a method's name and its number of parameters.
OBJECT = Class({"clone/0", "equals/1", "finalize/0", "hashCode/0", "toString/0"})
UNSEEN_CLASS, UNSEEN_INTERFACE = Class(), Class()


@dataclass(eq=False)
class Type:
    """A class, interface, enum or record; or a file's package, which holds the outermost ones."""

    name: str  # qualified
    outer: "Type | None" = None
    is_generated: bool = False
    is_api: bool = True  # to be seen from other packages
    # Each as it is written, with what stands for it if it is not found.
    supertypes: list[tuple[str, Class]] = field(default_factory=list)
    cls: Class = field(default_factory=lambda: Class(bases=[OBJECT]))


@dataclass(frozen=True)
class Method:
    place: Place
    owner: Type
    member: str | None  # None if it cannot override
    is_public: bool
    is_api: bool
    reason: Reason | None  # that its own text gives


class Outline:
    def __init__(self, source: bytes) -> None:
        self.imports: dict[str, str] = {}
        self.wildcards = ["java.lang"]
        self.types: list[Type] = []
        self.methods: list[Method] = []
        parse = GRAMMAR.parse(source, wrapped=False)
        self._parse, self._text = parse, SourceText(parse.source)
        package = Type(self._read_header(parse.root))
        pending = [(node, parse.root, package) for node in parse.root.named_children]
        while pending:
            node, parent, owner = pending.pop()
            if node.type in BODIES:
                owner = self._add_type(parent, owner)
            elif node.type in FUNCTIONS:
                self._add_method(node, owner)
            if not node.is_error:  # within which a method's class is unknown
                pending += [(child, node, owner) for child in node.named_children]
        del self._parse, self._text  # every outline of a program is kept at once

    def meanings(self, name: str, scope: Type) -> Iterator[str]:
        """The qualified names that a type's name could have, from the nearest scope outwards."""
        while scope.outer:
            yield f"{scope.name}.{name}"
            scope = scope.outer
        first, dot, rest = name.partition(".")
        if first in self.imports:
            yield self.imports[first] + dot + rest
        else:
            yield from (f"{package}.{name}" for package in (scope.name, *self.wildcards))
            yield name

    def _read_header(self, root: Node) -> str:
        """Note the imports, and return the package."""
        package = ""
        for node in root.named_children:
            if node.type in ("package_declaration", "import_declaration"):
                name = "".join(map(self._name, _children(node, "identifier", "scoped_identifier")))
                if node.type == "package_declaration":
                    package = name
                elif _children(node, "asterisk"):
                    self.wildcards.append(name)
                else:
                    self.imports[name.rpartition(".")[2]] = name
        return package

    def _add_type(self, node: Node, outer: Type) -> Type:
        name = self._name(node.child_by_field_name("name"))
        is_generated = outer.is_generated or "@Generated" in self._modifiers(node)
        added = Type(f"{outer.name}.{name}", outer, is_generated, self._is_api(node, outer))
        if node.type == "enum_constant":
            added.cls.bases.append(outer.cls)
        elif node.type == "object_creation_expression":
            added.supertypes.append((self._name(node.child_by_field_name("type")), UNSEEN_CLASS))
        elif components := node.child_by_field_name("parameters"):
            # A record's accessors are documented by its `@param` tags.
            names = (part.child_by_field_name("name") for part in components.named_children)
            added.cls.bases.append(Class({f"{self._name(name)}/0" for name in names}))
        for clause in _children(node, "superclass"):
            added.supertypes.append((self._name(_children(clause)[-1]), UNSEEN_CLASS))
        for clause in _children(node, "super_interfaces", "extends_interfaces"):
            interfaces = _children(_children(clause)[-1])
            added.supertypes += [(self._name(part), UNSEEN_INTERFACE) for part in interfaces]
        self.types.append(added)
        return added

    def _add_method(self, node: Node, owner: Type) -> None:
        name, modifiers = node.child_by_field_name("name"), self._modifiers(node)
        parameters = node.child_by_field_name("parameters")
        if name is None:
            return
        member = None
        if parameters and node.type == "method_declaration" and not modifiers & NOT_INHERITED:
            count = len(_children(parameters, "formal_parameter", "spread_parameter"))
            member = f"{self._name(name)}/{count}"
            owner.cls.members.add(member)
        reason = None
        if owner.outer is None and self._parse.root.has_error:  # parted from its class
            reason = Reason.BROKEN
        elif owner.is_generated or "@Generated" in modifiers:
            reason = Reason.GENERATED
        elif "@Override" in modifiers:
            reason = Reason.OVERRIDE
        elif (above := node.prev_sibling) and above.is_extra:
            reason = Reason.DIRECTIVE if NEXT_LINE_DIRECTIVE.match(self._name(above)) else None
        place = self._text.line(name.start_byte), self._name(name)
        is_public = not modifiers.isdisjoint({"public", "default"})
        self.methods.append(
            Method(place, owner, member, is_public, self._is_api(node, owner), reason)
        )

    def _is_api(self, node: Node, owner: Type) -> bool:
        """Whether `javadoc` would list a type or a method."""
        modifiers = self._modifiers(node)
        is_in_interface = node.parent is not None and node.parent.type in INTERFACE_BODIES
        is_visible = is_in_interface or not modifiers.isdisjoint({"public", "protected"})
        return owner.is_api and is_visible and "private" not in modifiers

    def _modifiers(self, node: Node) -> set[str]:
        """Keywords, and annotations as `@SimpleName`."""
        return {
            "@" + self._name(part.child_by_field_name("name")).rpartition(".")[2]
            if part.is_named
            else part.type
            for modifiers in _children(node, "modifiers")
            for part in modifiers.children
        }

    def _name(self, node: Node | None) -> str:
        """A node's text, less a type's arguments and annotations."""
        if node and node.type in ("generic_type", "scoped_type_identifier", "annotated_type"):
            parts = _children(node, "type_identifier", "scoped_type_identifier", "generic_type")
            return ".".join(map(self._name, parts))
        return GRAMMAR.unescape(self._parse.text(node)) if node else ""


def _children(node: Node, *types: str) -> list[Node]:
    """Those of the given types, or else all but comments."""
    return [c for c in node.named_children if (c.type in types if types else not c.is_extra)]
