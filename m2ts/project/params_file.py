"""Bringing params.yaml to the installed release, with the user's values, comments and order.

It is rebuilt line by line, as ruamel.yaml ties a comment to the key before it, even one that heads
the next section.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from ruamel.yaml import CommentedMap
from ruamel.yaml.comments import CommentedSeq

from m2ts.editing import dump_commented, load_commented
from m2ts.migrations import RENAMED_PARAMS
from m2ts.params import flattened
from m2ts.project.template import stamp

END = "..."  # the entry for the comments that end a file


@dataclass
class Entry:
    """A key or a section, as it is written."""

    above: list[str]  # blank lines and comments
    setting: str  # its first line, up to any comment
    comment: str
    below: list[str]  # the further lines of its value
    keys: dict[str, "Entry"] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        inner = (line for key in self.keys.values() for line in key.lines)
        return [*self.above, self.setting + self.comment, *self.below, *inner]


Entries = dict[str, Entry]


def rewritten(text: str, template: str, changes: Mapping[str, Any], stock: Collection[str]) -> str:
    """`changes` has the values to write by dotted key, and `stock` stamps M2TS's old comments."""
    own, new = _entries(text), _entries(template)
    renamed = _take_renamed(own)

    def merged(own: Entries, new: Entries, prefix: str) -> Entries:
        entries = {}
        for key in _in_order(own, new):
            name = prefix + key
            entry = own.get(key) or renamed.get(name) or new[key]
            if name in changes:
                entry = replace(entry, setting=f"  {key}: {_inline(changes[name])}", below=[])
            if key in new:
                entry = _with_new_comments(entry, new[key], stock)
                entry.keys = merged(entry.keys, new[key].keys, f"{name}.")
            entries[key] = entry
        return entries

    lines = [line for section in merged(own, new, "").values() for line in section.lines]
    return "\n".join(lines)


def _entries(text: str) -> Entries:
    document = load_commented(text)
    for name in {key.partition(".")[0] for key in flattened(document)}:
        document[name].fa.set_block_style()
    document = load_commented(text := dump_commented(document))  # now each key starts a line
    lines = [*text.splitlines(), ""]
    starts = []
    for name, section in document.items():
        starts.append((document.lc.key(name)[0], name, None))
        for key, _ in section.non_merged_items() if isinstance(section, CommentedMap) else ():
            if section.lc.key(key)[0] > starts[-1][0]:  # an alias has its lines elsewhere
                starts.append((section.lc.key(key)[0], name, key))

    entries: Entries = {}
    above = lines[: starts[0][0]]
    for (start, name, key), (end, *_) in pairwise([*starts, (len(lines) - 1, END, None)]):
        last = max(n for n in range(start, end) if not re.match(r"\s*(#|$)", lines[n]))
        setting = re.split(r"\s+#", lines[start])[0]
        entry = Entry(above, setting, lines[start][len(setting) :], lines[start + 1 : last + 1])
        if key is None:
            entries[name] = entry
        else:
            entries[name].keys[key] = entry
        above = lines[last + 1 : end]
    return entries | {END: Entry(above, "", "", [])}


def _take_renamed(sections: Entries) -> Entries:
    """Remove the keys that have new names, and any section that they leave empty."""
    taken = {}
    for old, new in RENAMED_PARAMS.items():
        (name, key), new_name = old.split("."), new.partition(".")[0]
        if name in sections and key in sections[name].keys:
            taken[new] = sections[name].keys.pop(key)
            if not sections[name].keys:
                taken[new_name] = replace(sections.pop(name), setting=f"{new_name}:")
    return taken


def _in_order(own: Iterable[str], new: Iterable[str]) -> list[str]:
    """The user's keys, and each other one after the key that it follows in the template."""
    order = list(own)
    for before, key in pairwise([None, *new]):
        if key and key not in order:
            order.insert(order.index(before) + 1 if before else 0, key)
    return order


def _with_new_comments(entry: Entry, new: Entry, stock: Collection[str]) -> Entry:
    """The template's comments stand wherever the user has written none."""

    def is_stock(text: str) -> bool:
        return stamp("#", text.strip().encode()) in stock

    heading = list(filter(None, new.above))
    above = [line for old in entry.above for line in (heading if is_stock(old) else [old])]
    is_own = entry.comment and not is_stock(entry.comment)
    return replace(
        entry, above=above or new.above, comment=entry.comment if is_own else new.comment
    )


def _inline(value: Any) -> str:
    listed = CommentedSeq([value])
    listed.fa.set_flow_style()
    return dump_commented(listed).strip()[1:-1]
