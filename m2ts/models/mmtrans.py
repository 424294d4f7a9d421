"""MMTrans (Yang et al.): one Transformer over the SBT and one over a GCN of the tree, joined."""

from dataclasses import dataclass

import torch
from torch import nn

from m2ts.inputs.ast_nodes import AstNodes
from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs
from m2ts.inputs.sbt import ValueSbt
from m2ts.models.architecture import Architecture
from m2ts.nn.attention import Memory
from m2ts.nn.decoder import Decoder, Scores, State, Written, known
from m2ts.nn.decoder_stack import DecoderStack
from m2ts.nn.encoder import Encoder
from m2ts.nn.gcn import GraphLayer
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.layers import Dropout, with_positions, word_embedding
from m2ts.nn.params import TransformerParams
from m2ts.params import Settings
from m2ts.vocabulary import SUMMARY

HOPS = 2  # through the same graph layer


@dataclass
class TwoCaches(State):
    sbt: KVCache
    graph: KVCache

    def follow(self, parents: torch.Tensor) -> None:
        self.sbt.follow(parents)
        self.graph.follow(parents)

    def keep(self, rows: torch.Tensor) -> None:
        self.sbt.keep(rows)
        self.graph.keep(rows)


class JointDecoder(Decoder[TwoCaches]):
    """A stack for each encoder, side by side."""

    def __init__(self, vocabulary_size: int, params: TransformerParams, dropout: Dropout) -> None:
        super().__init__(vocabulary_size, width := params.d_model)
        self.embedding, self.dropout = word_embedding(vocabulary_size, width), dropout
        self.for_sbt, self.for_graph = (DecoderStack(params, dropout, 1) for _ in range(2))
        self.output = nn.Linear(2 * width, vocabulary_size)

    def start(self, memories: list[Memory], is_search: bool) -> TwoCaches:
        sbt, graph = memories
        return TwoCaches(
            self.for_sbt.start([sbt], is_search), self.for_graph.start([graph], is_search)
        )

    def forward(self, written: Written, state: TwoCaches) -> Scores:
        x = self.embedding(known(written.words, self.vocabulary_size)) * self.width**0.5
        x, packing = (
            self.dropout(with_positions(x, written.positions, written.length)),
            written.packing,
        )
        by_sbt, by_graph = (
            self.for_sbt(x, packing, state.sbt),
            self.for_graph(x, packing, state.graph),
        )
        hidden = torch.cat([by_sbt, by_graph], dim=1)
        return Scores(hidden, self.output(hidden))


class MMTrans(Architecture):
    inputs = (ValueSbt, AstNodes)
    sections = (TransformerParams,)
    defaults = {
        "quick": {"model.layers": 1, "train.learning_rate": 0.003},
        "paper": {
            "subtokens.max_summary": 20,
            "parse.max_nodes": 200,
            "sbt.max_length": 600,
            "model.d_model": 256,
            "model.d_ff": 512,
            "model.heads": 4,
            "model.layers": 1,
            "train.optimizer": "adamw",  # with no weight decay, it is Adam with their betas
            "train.learning_rate": (256 * 4000) ** -0.5,  # the peak of their schedule
            "train.momentum": 0.9,
            "train.warmup": 4000,
            "train.schedule": "inverse_sqrt",
            "train.batch_size": 100,
            "train.epochs": 50,
            "train.patience": 5,
            "decode.beam": 1,
            "decode.max_length": 20,
        },
    }

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        params = settings[TransformerParams]
        dropout, self.scale = Dropout(params.dropout), params.d_model**0.5
        self.sbt_embedding = word_embedding(inputs.size("sbt"), params.d_model)
        self.node_embedding = word_embedding(inputs.size("nodes"), params.d_model)
        self.graph_layer = GraphLayer(params.d_model)
        self.sbt_encoder, self.graph_encoder = (Encoder(params, dropout) for _ in range(2))
        self.decoder = JointDecoder(inputs.size(SUMMARY), params, dropout)

    def encode(self, batch: Batch) -> list[Memory]:
        sbt, graph = batch[ValueSbt], batch[AstNodes]
        tokens, nodes = (
            self.sbt_embedding(sbt.packing.pack(sbt.ids)),
            self.node_embedding(graph.ids),
        )
        for _ in range(HOPS):
            nodes = self.graph_layer(nodes, graph.adjacency)  # [B, n, d_model]
        return [
            self.sbt_encoder(tokens * self.scale, sbt.packing),
            self.graph_encoder(graph.packing.pack(nodes) * self.scale, graph.packing),
        ]
