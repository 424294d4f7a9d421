"""CODE-NN (Iyer et al.): an LSTM that attends to the embeddings of the code's tokens."""

import torch
from torch import nn

from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs
from m2ts.inputs.words import LexerTokens
from m2ts.models.architecture import Architecture
from m2ts.nn.attention import Memory
from m2ts.nn.decoder import Decoder, Scores, Written, known
from m2ts.nn.layers import Dropout
from m2ts.nn.params import RecurrentParams
from m2ts.nn.rnn import RecurrentState, as_source, dot_attention
from m2ts.params import Settings
from m2ts.vocabulary import SUMMARY

STEP_WIDTH, STEPS = 50, 101  # of the embedding of a word's place; any later place shares the last
INITIAL_RANGE = 0.35


class StepDecoder(Decoder[RecurrentState]):
    def __init__(self, vocabulary_size: int, params: RecurrentParams) -> None:
        super().__init__(vocabulary_size, width := params.d_model)
        self.steps = nn.Embedding(STEPS, STEP_WIDTH)
        self.embedding = nn.Embedding(vocabulary_size, params.d_embedding)
        self.lstm = nn.LSTM(STEP_WIDTH + params.d_embedding, width, batch_first=True)
        self.from_state, self.from_context = nn.Linear(width, width), nn.Linear(width, width)
        self.dropout, self.output = Dropout(params.dropout), nn.Linear(width, vocabulary_size)

    def start(self, memories: list[Memory], is_search: bool) -> RecurrentState:
        [code] = map(as_source, memories)
        return RecurrentState([code], [torch.zeros_like(code.values[:, :1])] * 2, is_search)

    def forward(self, written: Written, state: RecurrentState) -> Scores:
        packing, steps = written.packing, self.steps(written.positions.clamp(max=STEPS - 1))
        x = torch.cat([steps, self.embedding(known(written.words, self.vocabulary_size))], dim=1)
        states = state.run(self.lstm, packing.pad(self.dropout(x)))  # [B, T, d_model]
        context = dot_attention(states, *state.sources)
        joined = self.from_state(packing.pack(states)) + self.from_context(packing.pack(context))
        hidden = self.dropout(joined.tanh())
        return Scores(hidden, self.output(hidden))


class CodeNN(Architecture):
    inputs = (LexerTokens,)
    sections = (RecurrentParams,)
    defaults = {
        "quick": {"train.learning_rate": 0.024},
        "paper": {
            "subtokens.max_code": 100,
            "subtokens.max_summary": 100,
            "subtokens.min_count": 3,
            "model.d_model": 400,
            "model.d_embedding": 400,
            "model.dropout": 0.5,
            "train.optimizer": "sgd",
            "train.learning_rate": 0.5,
            "train.momentum": 0.0,
            "train.schedule": "plateau",
            "train.decay": 0.8,
            "train.clip": 5.0,
            "train.batch_size": 100,
            "train.patience": 200,  # the schedule ends it
            "decode.beam": 10,
            "decode.max_length": 20,
        },
    }

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        params = settings[RecurrentParams]
        self.embedding = nn.Embedding(inputs.size("code"), params.d_model)
        self.decoder = StepDecoder(inputs.size(SUMMARY), params)
        for weight in self.parameters():
            nn.init.uniform_(weight, -INITIAL_RANGE, INITIAL_RANGE)

    def encode(self, batch: Batch) -> list[Memory]:
        packing, ids = batch[LexerTokens]
        return [Memory(self.embedding(packing.pack(ids)), packing)]
