"""Hybrid-DeepCom (Hu et al.): a GRU over the tokens, another over the SBT, and a third to write."""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn

from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs
from m2ts.inputs.sbt import TypeSbt
from m2ts.inputs.sequence import Ids
from m2ts.inputs.words import PlaceholderTokens
from m2ts.models.architecture import Architecture
from m2ts.nn.attention import KeyValues, Memory, softmax
from m2ts.nn.decoder import Decoder, Scores, Written, known
from m2ts.nn.layers import Dropout, word_embedding
from m2ts.nn.packing import Packing
from m2ts.nn.params import RecurrentParams
from m2ts.nn.rnn import RecurrentState, as_source, encode_with, flipped, last_states
from m2ts.params import Settings
from m2ts.vocabulary import EOS, SUMMARY


class BackwardEncoder(nn.Module):
    """It reads a sequence in reverse, and then an end mark."""

    def __init__(self, vocabulary_size: int, params: RecurrentParams) -> None:
        super().__init__()
        self.embedding = word_embedding(vocabulary_size, params.d_embedding)
        self.gru = nn.GRU(params.d_embedding, params.d_model, batch_first=True)
        self.initial = nn.Parameter(torch.zeros(1, 1, params.d_model))
        self.dropout = Dropout(params.dropout)

    def forward(self, sequence: Ids) -> Memory:
        lengths = sequence.packing.mask.sum(1)
        packing = Packing.of(sequence.packing.lengths + 1, lengths.device)
        ids = nn.functional.pad(sequence.ids, (0, packing.width - sequence.packing.width))
        x = self.embedding(flipped(ids, lengths).scatter(1, lengths[:, None], EOS))
        return encode_with(self.gru, self.dropout(x), packing, self.initial.expand(len(x), -1, -1))[
            0
        ]


class AdditiveAttention(nn.Module):
    """v . tanh(W state + U memory)"""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key = (
            nn.Linear(width, width // 2),
            nn.Linear(width, width // 2, bias=False),
        )
        self.score = nn.Linear(width // 2, 1, bias=False)

    def read(self, memory: Memory) -> KeyValues:
        return as_source(memory)._replace(keys=memory.packing.pad(self.key(memory.states)))

    def forward(self, states: Tensor, source: KeyValues) -> Tensor:
        mixed = (self.query(states)[:, :, None] + source.keys[:, None]).tanh_()  # [B, beams, L, _]
        return softmax(self.score(mixed).squeeze(3) + source.bias) @ source.values


class HybridDecoder(Decoder[RecurrentState]):
    def __init__(self, vocabulary_size: int, params: RecurrentParams) -> None:
        super().__init__(vocabulary_size, width := params.d_model)
        self.embedding = word_embedding(vocabulary_size, params.d_embedding)
        self.initial = nn.Linear(2 * width, width)
        self.attentions = nn.ModuleList(AdditiveAttention(width) for _ in range(2))
        self.gru = nn.GRUCell(params.d_embedding + width, width)
        self.maxout = nn.Linear(2 * width + params.d_embedding, width)
        self.widen = nn.Linear(width // 2, params.d_embedding, bias=False)
        self.dropout = Dropout(params.dropout)
        self.output = nn.Linear(params.d_embedding, vocabulary_size)

    def start(self, memories: list[Memory], is_search: bool) -> RecurrentState:
        sources = list(
            map(
                AdditiveAttention.read, cast(Iterable[AdditiveAttention], self.attentions), memories
            )
        )
        finals = [
            last_states(source.values, memory.packing.mask.sum(1))
            for source, memory in zip(sources, memories, strict=True)
        ]
        return RecurrentState(sources, [self.initial(torch.cat(finals, 2)).tanh()], is_search)

    def forward(self, written: Written, state: RecurrentState) -> Scores:
        def step(words: Tensor) -> Tensor:
            """The GRU takes in a word, with the context that chose it. The start mark has none."""
            current, *chose = state.hidden
            if chose:
                taken = torch.cat([words, *chose], dim=2)
                current = self.gru(taken.flatten(0, 1), current.flatten(0, 1)).view_as(current)
            by_code, by_sbt = (
                a(current, s) for a, s in zip(self.attentions, state.sources, strict=True)
            )
            state.hidden = [current, by_code + by_sbt]
            return torch.cat([current, words, state.hidden[1]], dim=2)

        packing = written.packing
        x = self.dropout(self.embedding(known(written.words, self.vocabulary_size)))
        halves = self.maxout(packing.pack(state.scan(step, packing.pad(x), packing))).chunk(
            2, dim=1
        )
        hidden = self.dropout(self.widen(torch.maximum(*halves)))
        return Scores(hidden, self.output(hidden))


class HybridDeepCom(Architecture):
    inputs = (TypeSbt, PlaceholderTokens)
    sections = (RecurrentParams,)
    defaults = {
        "quick": {"train.learning_rate": 0.012},
        "paper": {
            "subtokens.max_code": 200,
            "subtokens.max_summary": 30,
            "subtokens.vocabulary": 30_000,
            "sbt.max_length": 500,
            "model.d_model": 256,
            "model.d_embedding": 256,
            "model.dropout": 0.0,
            "train.optimizer": "sgd",
            "train.learning_rate": 0.5,
            "train.momentum": 0.0,
            "train.decay": 0.95,
            "train.clip": 5.0,
            "train.batch_size": 64,
            "train.epochs": 100,
            "decode.beam": 5,
            "decode.max_length": 30,
        },
    }

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        params = settings[RecurrentParams]
        self.code_encoder = BackwardEncoder(inputs.size("code"), params)
        self.sbt_encoder = BackwardEncoder(inputs.size("sbt"), params)
        self.decoder = HybridDecoder(inputs.size(SUMMARY), params)

    def encode(self, batch: Batch) -> list[Memory]:
        return [self.code_encoder(batch[PlaceholderTokens]), self.sbt_encoder(batch[TypeSbt])]
