"""A function's code as subtokens, which a summary can copy."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from m2ts.inputs.input import CUT, Encoded, Input
from m2ts.inputs.limits import CodeLimit
from m2ts.inputs.sequence import padded_ids
from m2ts.syntax.split_code import split_code
from m2ts.vocabulary import PAD

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns
    from m2ts.nn.packing import Packing


class Code(NamedTuple):
    packing: Packing
    ids: Tensor  # [B, L] in the code vocabulary
    words: Tensor  # [B, L]
    identifiers: Tensor  # [B, L] the word for the whole token, or PAD if it has one subtoken


class Subtokens(Input[Code]):
    name, stage, sections = "code", "subtokens", (CodeLimit,)
    vocabularies = {"subtokens": "code"}
    is_copyable = True

    def encode(self, rows: Rows) -> Encoded:
        limit = self.settings[CodeLimit].max_code
        code = split_code(rows.code, limit)
        return {"subtokens": code.subtokens, "identifiers": code.wholes, CUT: code.lengths > limit}

    def collate(self, columns: Columns) -> Code:
        packing, ids = padded_ids(columns, "subtokens")
        words, wholes = (
            columns.words(c).padded(packing.width) for c in ("subtokens", "identifiers")
        )
        wholes[wholes == words] = PAD
        return Code(packing, ids, columns.tensor(words), columns.tensor(wholes))
