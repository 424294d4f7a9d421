"""SG-Trans (Gao et al.): a Transformer with heads guided by tokens, statements and data flow."""

from typing import cast

import torch
from torch import Tensor, nn

from m2ts.inputs.batch import Batch
from m2ts.inputs.token_structure import Relations, TokenStructure
from m2ts.inputs.tokens import Subtokens
from m2ts.models.neuralcodesum import AUTHORS_TRAINING
from m2ts.models.v_transformer.network import VariantParams, VTransformer
from m2ts.nn.attention import Attention, KeyValues, Memory, softmax
from m2ts.nn.decoder import Written
from m2ts.nn.layers import Dropout, FeedForward
from m2ts.nn.packing import MASKED, Packing
from m2ts.nn.params import TransformerParams
from m2ts.nn.transformer_decoder import TransformerDecoder

TOKEN, STATEMENT, FLOW, PLAIN = range(4)
# How many of eight heads are of each kind, in each of eight layers from the bottom up.
HEADS = [
    *((3, 3, 0, 2), (3, 3, 1, 1), (3, 3, 1, 1), (2, 2, 2, 2)),
    *((2, 2, 3, 1), (1, 1, 4, 2), (0, 0, 0, 8), (0, 0, 0, 8)),
]
FLOW_WEIGHT = 5
POSITIONS = 128  # that the decoder learns; any later place shares the last


def head_kinds(layer: int, params: TransformerParams) -> list[int]:
    """A model of other sizes takes an even sample of the table's layers and heads."""
    counts = HEADS[layer * len(HEADS) // params.layers]
    kinds = [kind for kind, count in enumerate(counts) for _ in range(count)]
    return [kinds[int((head + 0.5) * len(kinds) / params.heads)] for head in range(params.heads)]


def guides(relations: Relations, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """For each kind of head, what its scores are multiplied by and what is added: [B, 4, L, L]."""
    never = torch.zeros_like(relations.flow)
    is_raised = torch.stack([never, never, relations.flow, never], dim=1)
    is_hidden = torch.stack([~relations.same_token, ~relations.same_statement, never, never], dim=1)
    return 1 + FLOW_WEIGHT * is_raised.to(dtype), MASKED * is_hidden.to(dtype)


class GuidedAttention(Attention):
    def __init__(self, params: TransformerParams, dropout: Dropout, kinds: list[int]) -> None:
        super().__init__(params, dropout)
        self.kinds = nn.Buffer(torch.tensor(kinds), persistent=False)

    def weights(self, queries: Tensor, source: KeyValues, factors: Tensor, bias: Tensor) -> Tensor:
        scores = queries * self.size**-0.5 @ source.keys.mT  # [B, heads, L, L]
        factors, bias = (part.index_select(1, self.kinds) for part in (factors, bias))
        return softmax(torch.addcmul(bias.add_(source.bias), scores, factors))

    def guided(self, x: Tensor, packing: Packing, factors: Tensor, bias: Tensor) -> Tensor:
        source, queries = (
            self.read(Memory(x, packing)),
            packing.split_heads(self.query(x), self.heads),
        )
        return self.join(x, packing, self.weights(queries, source, factors, bias) @ source.values)


class GuidedEncoder(nn.Module):
    """It has no positions, absolute or relative."""

    def __init__(self, params: TransformerParams, dropout: Dropout) -> None:
        super().__init__()
        layers, self.dropout = range(params.layers), dropout
        self.attentions = nn.ModuleList(
            GuidedAttention(params, dropout, head_kinds(layer, params)) for layer in layers
        )
        self.feed_forwards = nn.ModuleList(FeedForward(params, dropout) for _ in layers)

    def forward(self, x: Tensor, packing: Packing, relations: Relations) -> Memory:
        x, guiding = self.dropout(x), guides(relations, x.dtype)
        for attention, feed_forward in zip(self.attentions, self.feed_forwards, strict=True):
            x = feed_forward(cast(GuidedAttention, attention).guided(x, packing, *guiding))
        return Memory(x, packing)


class TiedDecoder(TransformerDecoder):
    """With learnt positions, and one table for the words that it reads and writes."""

    def __init__(
        self, stack: nn.Module, vocabulary_size: int, width: int, dropout: Dropout
    ) -> None:
        super().__init__(stack, vocabulary_size, width, dropout)
        self.positions = nn.Embedding(POSITIONS, width)
        self.output.weight = self.embedding.weight

    def place(self, x: Tensor, written: Written) -> Tensor:
        return x + self.positions(written.positions.clamp(max=POSITIONS - 1))


class SGTrans(VTransformer):
    inputs = (Subtokens, TokenStructure)
    word_decoder = TiedDecoder
    defaults = {
        # Four heads are the fewest that leave one of each kind.
        "quick": {"model.heads": 4, "model.head_size": 32, "train.learning_rate": 0.003},
        "paper": {**AUTHORS_TRAINING, "model.layers": 8, "model.copying": True, "decode.beam": 1},
    }

    def make_code_encoder(self, variant: VariantParams) -> nn.Module:
        return GuidedEncoder(self.params, self.dropout)

    def encode_code(self, tokens: Tensor, batch: Batch) -> list[Memory]:
        return [self.code_encoder(tokens, batch[Subtokens].packing, batch[TokenStructure])]
