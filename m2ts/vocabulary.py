"""The words that a model has embeddings for."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from m2ts.params import SubtokenParams
from m2ts.store import read_json, write_json

# No token can be spelt like these, as `<` is always a token of its own.
SPECIALS = ("<pad>", "<unk>", "<s>", "</s>")
PAD, UNK, BOS, EOS = range(len(SPECIALS))


@dataclass(frozen=True)
class Vocabularies:
    code: list[str]
    summary: list[str]

    @classmethod
    def of(cls, code: Counter[str], summary: Counter[str], params: SubtokenParams) -> Self:
        def commonest(counts: Counter[str]) -> list[str]:
            words = [word for word, count in counts.items() if count >= params.min_count]
            words.sort(key=lambda word: (-counts[word], word))
            return [*SPECIALS, *words][: params.vocabulary]

        return cls(commonest(code), commonest(summary))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**read_json(path))

    def write(self, path: Path) -> None:
        write_json(path, asdict(self))


class Lexicon(dict[str, int]):
    """Numbers words as they come, continuing from a vocabulary, so that any can be copied."""

    def __init__(self, vocabulary: list[str]) -> None:
        super().__init__(zip(vocabulary, range(len(vocabulary)), strict=True))

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]
