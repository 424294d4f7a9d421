"""Which of a function's subtokens share a token or a statement, and which a flow of data joins."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from m2ts.inputs.input import Encoded, Input
from m2ts.inputs.limits import CodeLimit
from m2ts.ragged import padded_width
from m2ts.syntax.data_flow import data_flow, statement_numbers
from m2ts.syntax.subtokens import CODE_TOKEN, split_identifier

if TYPE_CHECKING:
    from torch import Tensor

    from m2ts.corpus.parsed import Rows
    from m2ts.inputs.batch import Columns


class Relations(NamedTuple):
    """Between the places of `Subtokens`: [B, L, L] of truth values each."""

    same_token: Tensor
    same_statement: Tensor
    flow: Tensor


class TokenStructure(Input[Relations]):
    name, sections = "structure", (CodeLimit,)

    def encode(self, rows: Rows) -> Encoded:
        limit = self.settings[CodeLimit].max_code
        columns: dict[str, list[list[int]]] = {"tokens": [], "statements": [], "flow": []}
        for code, language in zip(rows.code, rows.languages, strict=True):
            tokens = list(islice(CODE_TOKEN.finditer(code), limit))
            owners = [n for n, token in enumerate(tokens) for _ in split_identifier(token[0])][
                :limit
            ]
            statements = statement_numbers(tokens, language)
            links = data_flow([token[0] for token in tokens[: owners[-1] + 1]], statements)
            columns["tokens"].append(owners)
            columns["statements"].append([statements[token] for token in owners])
            columns["flow"].append([token for link in links for token in link])
        return columns

    def collate(self, columns: Columns) -> Relations:
        width, links = padded_width(int(columns.lengths.max())), columns["flow"]
        tokens, statements = (columns[name].padded(width) for name in ("tokens", "statements"))
        between_tokens = np.zeros((len(tokens), width, width), bool)
        between_tokens[links.owners[::2], links.values[::2], links.values[1::2]] = True
        rows, queries, keys = (
            np.arange(len(tokens))[:, None, None],
            tokens[..., None],
            tokens[:, None],
        )
        same_statement = statements[..., None] == statements[:, None]
        relations = queries == keys, same_statement, between_tokens[rows, queries, keys]
        return Relations(*map(columns.tensor, relations))
