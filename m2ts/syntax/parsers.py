"""From a function's code to its whole tree."""

from m2ts.syntax.javalang_trees import javalang_tree
from m2ts.syntax.languages import GRAMMARS
from m2ts.syntax.params import ParseParams
from m2ts.syntax.tree import ParseError, Tree
from m2ts.syntax.treesitter_trees import treesitter_tree


def parse_tree(code: str, language: str, params: ParseParams) -> Tree:
    if language == "java" and params.java_parser == "javalang":
        tree = javalang_tree(code)
    else:
        tree = treesitter_tree(code, GRAMMARS[language])
    if len(tree.types) < 2:
        raise ParseError("fewer than two nodes")
    return tree
