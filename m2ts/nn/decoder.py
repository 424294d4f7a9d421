"""What a decoder is. Training and every search see nothing else of a model.

Teacher forcing feeds it a grid of [B, T] words at once; a search feeds it [B, beams] words a step.
A row's beams then stand where its positions did, and share what the encoders gave. N counts the
grid's cells that are computed.
"""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

from torch import Tensor, nn

from m2ts.nn.attention import Memory
from m2ts.nn.packing import Packing
from m2ts.vocabulary import UNK

CONTEXT = 3  # how many of the words just written a decoder is shown


def preceding(words: Tensor, filler: int) -> Tensor:
    """[B, L] -> [B, L + 1, CONTEXT]: the words before each place, the nearest first."""
    return nn.functional.pad(words, (CONTEXT, 0), value=filler).unfold(1, CONTEXT, 1).flip(2)


class Written(NamedTuple):
    """The words that a decoder is to go on from."""

    packing: Packing
    context: Tensor  # [B, T, CONTEXT] the last words, the latest first
    positions: Tensor  # [N] of the latest in its summary
    length: int  # above every position
    added: Tensor | None = None  # [N, width] to the words' embeddings, by a decoder around this

    @property
    def words(self) -> Tensor:
        """The latest: [N]."""
        return self.packing.pack(self.context[..., 0])


class Scores(NamedTuple):
    """For the next word, before any softmax."""

    hidden: Tensor  # [N, width] the states that they came from
    logits: Tensor  # [N, vocabulary]
    copy_logits: Tensor | None = None  # [N, 1 + S] for using the vocabulary, then for each copy


class State(ABC):
    """What a decoder has read and written of a batch."""

    @property
    def copyable(self) -> Tensor | None:
        """The words [B, S] that `copy_logits` are of."""
        return None

    @abstractmethod
    def follow(self, parents: Tensor) -> None:
        """Let each row's new beams go on from its old ones: [B, new beams]."""

    @abstractmethod
    def keep(self, rows: Tensor) -> None:
        """Drop all other rows."""


S = TypeVar("S", bound=State)


class Decoder(nn.Module, ABC, Generic[S]):
    def __init__(self, vocabulary_size: int, width: int) -> None:
        super().__init__()
        self.vocabulary_size, self.width = vocabulary_size, width

    @abstractmethod
    def start(self, memories: list[Memory], is_search: bool) -> S: ...

    @abstractmethod
    def forward(self, written: Written, state: S) -> Scores:
        """In a search, `state` takes in the words, and is one step further on."""

    def rows_at_once(self, beams: int) -> int:
        """How many functions a CPU should search together: as many as fit its cache."""
        return 81_920 // self.width // max(5, beams)


def known(words: Tensor, vocabulary_size: int) -> Tensor:
    """The words that can only be copied are unknown to an embedding."""
    return words.where(words < vocabulary_size, UNK)
