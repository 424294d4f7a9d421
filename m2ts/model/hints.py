"""The encoder of retrieved summaries, which the paper does not have."""

from torch import Tensor, nn

from m2ts.features.batch import HINT_MARKS, Hints
from m2ts.nn.attention import Memory
from m2ts.nn.encoder import Encoder
from m2ts.nn.layers import Dropout
from m2ts.params import ModelParams


class HintEncoder(nn.Module):
    def __init__(self, params: ModelParams, dropout: Dropout) -> None:
        super().__init__()
        self.marks = nn.ModuleList(nn.Embedding(n, params.d_model) for n in HINT_MARKS.values())
        self.encoder = Encoder(params.model_copy(update={"layers": 1}), dropout)

    def forward(self, words: Tensor, hints: Hints) -> Memory:
        """`words` [N, d_model] are the hints' embeddings."""
        marks = hints.packing.pack(hints.marks).unbind(1)
        for embedding, mark in zip(self.marks, marks, strict=True):
            words = words.add(embedding(mark), alpha=0.5)
        return self.encoder(words, hints.packing)
