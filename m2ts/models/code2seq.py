"""Code2Seq (Alon et al.): an LSTM that attends to a bag of paths between the tree's leaves."""

import torch
from torch import Tensor, nn

from m2ts.inputs.ast_paths import AstPaths
from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs
from m2ts.models.architecture import Architecture
from m2ts.nn.attention import Memory
from m2ts.nn.decoder import Decoder, Scores, Written, known
from m2ts.nn.layers import Dropout, word_embedding
from m2ts.nn.params import RecurrentParams
from m2ts.nn.rnn import RecurrentState, as_source, dot_attention, flipped, last_states, mean_of
from m2ts.params import Settings
from m2ts.vocabulary import PAD, SUMMARY

PATH_DROPOUT = 0.5  # of the decoder's


class LuongDecoder(Decoder[RecurrentState]):
    """Its output joins its next input."""

    def __init__(self, vocabulary_size: int, params: RecurrentParams) -> None:
        super().__init__(vocabulary_size, width := params.d_model)
        self.embedding = word_embedding(vocabulary_size, params.d_embedding)
        self.lstm = nn.LSTMCell(params.d_embedding + width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width, bias=False)
        self.dropout = Dropout(params.dropout)
        self.output = nn.Linear(width, vocabulary_size, bias=False)

    def start(self, memories: list[Memory], is_search: bool) -> RecurrentState:
        [paths] = memories
        source = as_source(paths)._replace(keys=paths.packing.pad(self.key(paths.states)))
        mean = mean_of(source)
        return RecurrentState([source], [mean, mean, torch.zeros_like(mean)], is_search)

    def forward(self, written: Written, state: RecurrentState) -> Scores:
        def step(words: Tensor) -> Tensor:
            *before, fed = state.hidden
            x = torch.cat([words, fed], dim=2).flatten(0, 1)
            after = self.lstm(x, tuple(part.flatten(0, 1) for part in before))
            current, cell = (part.view_as(fed) for part in after)
            shown = self.dropout(current)
            fed = self.combine(torch.cat([shown, dot_attention(shown, *state.sources)], dim=2))
            state.hidden = [current, cell, fed]
            return fed

        packing, x = written.packing, self.embedding(known(written.words, self.vocabulary_size))
        hidden = packing.pack(state.scan(step, packing.pad(x), packing))
        return Scores(hidden, self.output(hidden))


class Code2Seq(Architecture):
    inputs = (AstPaths,)
    sections = (RecurrentParams,)
    defaults = {
        "quick": {"model.d_embedding": 64, "train.learning_rate": 0.012},
        "paper": {
            "model.d_model": 320,
            "model.d_embedding": 128,
            "model.dropout": 0.5,
            "train.optimizer": "nesterov",
            "train.learning_rate": 0.01,
            "train.momentum": 0.95,
            "train.decay": 0.95,
            "train.batch_size": 512,
            "train.patience": 10,
            "decode.beam": 1,
        },
    }

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        params = settings[RecurrentParams]
        width = params.d_embedding
        self.subtokens = word_embedding(inputs.size("code"), width)
        self.types = word_embedding(inputs.size("types"), width)
        self.rightward, self.leftward = (nn.LSTM(width, width, batch_first=True) for _ in range(2))
        self.dropout = Dropout(PATH_DROPOUT * params.dropout)
        self.project = nn.Linear(4 * width, params.d_model, bias=False)
        self.decoder = LuongDecoder(inputs.size(SUMMARY), params)

    def encode(self, batch: Batch) -> list[Memory]:
        packing, subtokens, ends, routes, route_of = batch[AstPaths]
        leaves = (self.subtokens(subtokens) * (subtokens != PAD)[..., None]).sum(1)
        # Many paths have the same node types, so the BiLSTM reads each run of them once.
        lengths = (routes != PAD).sum(1)
        ways = (self.rightward, routes), (self.leftward, flipped(routes, lengths))
        read = torch.cat(
            [last_states(lstm(self.types(ids))[0], lengths)[:, 0] for lstm, ids in ways], 1
        )
        left, right = (leaves.index_select(0, end) for end in packing.pack(ends).unbind(1))
        paths = torch.cat([left, read.index_select(0, packing.pack(route_of)), right], dim=1)
        return [Memory(self.project(self.dropout(paths)).tanh(), packing)]
