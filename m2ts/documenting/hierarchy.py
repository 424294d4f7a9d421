"""Classes, and the methods that their own would hide."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from m2ts.documenting.reasons import Reason


@dataclass(eq=False)
class Class:
    members: set[str] = field(default_factory=set)
    bases: list["Class"] = field(default_factory=list)
    # The classes that come after it among the bases of a subclass, as they do after a mixin.
    followers: set["Class"] = field(default_factory=set)

    @cached_property
    def hidden(self) -> set["Class"]:
        """The classes whose members its own take the place of."""
        return lineage([*self.bases, *self.followers]) - {self}

    def overriding(self, member: str, unseen: Iterable["Class"]) -> Reason | None:
        """`unseen` stand for the classes that could have the member, for all that is known."""
        if any(member in other.members for other in self.hidden):
            return Reason.OVERRIDE
        return None if self.hidden.isdisjoint(unseen) else Reason.MAY_OVERRIDE


def lineage(classes: Iterable[Class]) -> set[Class]:
    """Classes with all their ancestors."""
    found: set[Class] = set()
    pending = list(classes)
    while pending:
        if (ancestor := pending.pop()) not in found:
            found.add(ancestor)
            pending += ancestor.bases
    return found


def note_followers(bases: list[Class]) -> None:
    """Tell each base of one class, and its ancestors, which bases come after it."""
    for place, follower in enumerate(bases[1:], start=1):
        for earlier in lineage(bases[:place]) - lineage([follower]):
            earlier.followers.add(follower)
