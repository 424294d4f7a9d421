"""Which methods of a Java program to leave undocumented."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from m2ts.documenting.hierarchy import Class, note_followers
from m2ts.documenting.java_outline import UNSEEN_CLASS, UNSEEN_INTERFACE, Method, Outline
from m2ts.documenting.reasons import Asked, Reason, Verdicts

# The commonest supertypes from the JDK, so that a class is not left whole for naming one.
THROWABLE = """fillInStackTrace/0 getCause/0 getLocalizedMessage/0 getMessage/0 getStackTrace/0
    initCause/1 printStackTrace/0 printStackTrace/1 setStackTrace/1"""
JDK = {
    name: Class(set(members.split()))
    for name, members in {
        "java.io.Closeable": "close/0",
        "java.io.IOException": THROWABLE,
        "java.io.Serializable": "",
        "java.lang.AutoCloseable": "close/0",
        "java.lang.Cloneable": "",
        "java.lang.Comparable": "compareTo/1",
        "java.lang.Error": THROWABLE,
        "java.lang.Exception": THROWABLE,
        "java.lang.IllegalArgumentException": THROWABLE,
        "java.lang.IllegalStateException": THROWABLE,
        "java.lang.Iterable": "forEach/1 iterator/0 spliterator/0",
        "java.lang.Object": "",
        "java.lang.Runnable": "run/0",
        "java.lang.RuntimeException": THROWABLE,
        "java.lang.Throwable": THROWABLE,
        "java.util.Iterator": "forEachRemaining/1 hasNext/0 next/0 remove/0",
        "java.util.RandomAccess": "",
        "java.util.concurrent.Callable": "call/0",
    }.items()
}


def judge(
    program: Mapping[Path, bytes], asked: Asked, *, public_only: bool
) -> dict[Path, Verdicts]:
    """The methods in the files asked about, with any reason to leave each."""

    def reason(method: Method) -> Reason | None:
        if public_only and not method.is_api and method.reason is not Reason.BROKEN:
            return Reason.PRIVATE
        return method.reason or _overriding(method)

    outlines = {path: Outline(content) for path, content in program.items()}
    _link([*outlines.values()])
    return {path: [(m.place, reason(m)) for m in outlines[path].methods] for path in asked}


def _link(outlines: list[Outline]) -> None:
    known = defaultdict(list, {name: [cls] for name, cls in JDK.items()})
    declared = [(outline, type_) for outline in outlines for type_ in outline.types]
    for _, type_ in declared:
        known[type_.name].append(type_.cls)
    for outline, type_ in declared:
        for name, unseen in type_.supertypes:
            meanings = outline.meanings(name, type_.outer or type_)
            type_.cls.bases += next((known[m] for m in meanings if m in known), [unseen])
    own = {type_.cls for _, type_ in declared}
    for cls in own:
        note_followers([base for base in cls.bases if base in own])


def _overriding(method: Method) -> Reason | None:
    if method.member is None:
        return None
    # Only a public method can implement an interface's.
    unseen = [UNSEEN_CLASS, UNSEEN_INTERFACE] if method.is_public else [UNSEEN_CLASS]
    return method.owner.cls.overriding(method.member, unseen)
