"""A decoder as the Transformer has it: embeddings with positions, some layers, and logits."""

from typing import Any

from torch import Tensor, nn

from m2ts.nn.attention import Memory
from m2ts.nn.decoder import Decoder, Scores, State, Written, known
from m2ts.nn.layers import Dropout, with_positions, word_embedding


class TransformerDecoder(Decoder[State]):
    def __init__(self, stack: Any, vocabulary_size: int, width: int, dropout: Dropout) -> None:
        """`stack` is a DecoderStack, or other layers with its two methods."""
        super().__init__(vocabulary_size, width)
        self.embedding, self.dropout = word_embedding(vocabulary_size, width), dropout
        self.stack = stack
        self.output = nn.Linear(width, vocabulary_size, bias=False)

    def embed(self, words: Tensor) -> Tensor:
        return self.embedding(known(words, self.vocabulary_size)) * self.width**0.5

    def place(self, x: Tensor, written: Written) -> Tensor:
        return with_positions(x, written.positions, written.length)

    def start(self, memories: list[Memory], is_search: bool) -> State:
        return self.stack.start(memories, is_search)

    def forward(self, written: Written, state: State) -> Scores:
        x = self.place(self.embed(written.words), written)
        if written.added is not None:
            x = x + written.added
        hidden = self.stack(self.dropout(x), written.packing, state)
        return Scores(hidden, self.output(hidden))
