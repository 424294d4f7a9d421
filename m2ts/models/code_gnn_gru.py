"""Code+GNN+GRU (LeClair et al.): a GRU over the code's words, and one over a GCN of its tree."""

import torch
from torch import nn

from m2ts.inputs.ast_nodes import AstWords
from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs
from m2ts.inputs.words import NameWords
from m2ts.models.architecture import Architecture
from m2ts.nn.attention import Memory
from m2ts.nn.decoder import Decoder, Scores, Written, known
from m2ts.nn.gcn import GraphLayer
from m2ts.nn.layers import Dropout, word_embedding
from m2ts.nn.params import RecurrentParams
from m2ts.nn.rnn import RecurrentState, as_source, dot_attention, encode_with, last_states
from m2ts.params import Settings
from m2ts.vocabulary import SUMMARY

HOPS = 2


class JoiningDecoder(Decoder[RecurrentState]):
    """It predicts at each position, where its authors' flattens all 13 to predict one word."""

    def __init__(self, vocabulary_size: int, params: RecurrentParams) -> None:
        super().__init__(vocabulary_size, width := params.d_model)
        self.embedding = word_embedding(vocabulary_size, params.d_embedding)
        self.gru = nn.GRU(params.d_embedding, width, batch_first=True)
        self.join, self.dropout = nn.Linear(3 * width, width), Dropout(params.dropout)
        self.output = nn.Linear(width, vocabulary_size)

    def start(self, memories: list[Memory], is_search: bool) -> RecurrentState:
        code, nodes = map(as_source, memories)
        after_code = last_states(code.values, memories[0].packing.mask.sum(1))
        return RecurrentState([code, nodes], [after_code], is_search)

    def forward(self, written: Written, state: RecurrentState) -> Scores:
        packing, x = written.packing, self.embedding(known(written.words, self.vocabulary_size))
        states = state.run(self.gru, packing.pad(self.dropout(x)))  # [B, T, d_model]
        code, nodes = (dot_attention(states, source) for source in state.sources)
        joined = self.join(packing.pack(torch.cat([code, states, nodes], dim=2)))
        hidden = self.dropout(joined.relu())
        return Scores(hidden, self.output(hidden))


class CodeGnnGru(Architecture):
    inputs = (NameWords, AstWords)
    sections = (RecurrentParams,)
    defaults = {
        "quick": {"train.learning_rate": 0.012},
        "paper": {
            "subtokens.max_code": 50,
            "subtokens.max_summary": 12,  # 13 places, with the start mark
            "subtokens.vocabulary": [75_000, 10_908],
            "parse.max_nodes": 100,
            "model.d_model": 256,
            "model.d_embedding": 100,
            "model.dropout": 0.0,
            "train.optimizer": "adamax",
            "train.learning_rate": 0.002,
            "train.momentum": 0.9,
            "train.batch_size": 200,
            "train.epochs": 10,
            "decode.beam": 1,
            "decode.max_length": 12,
        },
    }

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        params = settings[RecurrentParams]
        self.embedding = word_embedding(inputs.size("code"), params.d_embedding)
        self.graph_layers = nn.ModuleList(GraphLayer(params.d_embedding) for _ in range(HOPS))
        self.code_gru, self.node_gru = (
            nn.GRU(params.d_embedding, params.d_model, batch_first=True) for _ in range(2)
        )
        self.dropout = Dropout(params.dropout)
        self.decoder = JoiningDecoder(inputs.size(SUMMARY), params)

    def encode(self, batch: Batch) -> list[Memory]:
        words, graph = batch[NameWords], batch[AstWords]
        x, nodes = (self.dropout(self.embedding(ids)) for ids in (words.ids, graph.ids))
        code, after_code = encode_with(self.code_gru, x, words.packing)
        for layer in self.graph_layers:
            nodes = layer(nodes, graph.adjacency)  # [B, n, d_embedding]
        return [code, encode_with(self.node_gru, nodes, graph.packing, after_code)[0]]
