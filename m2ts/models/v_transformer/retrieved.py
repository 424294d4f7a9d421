"""The encoder of retrieved summaries, which the paper does not have."""

from torch import Tensor, nn

from m2ts.inputs.retrieved import FEATURES, Neighbours
from m2ts.nn.attention import Memory
from m2ts.nn.encoder import Encoder
from m2ts.nn.layers import Dropout
from m2ts.nn.params import TransformerParams


class NeighbourEncoder(nn.Module):
    def __init__(self, params: TransformerParams, dropout: Dropout) -> None:
        super().__init__()
        self.features = nn.ModuleList(nn.Embedding(n, params.d_model) for n in FEATURES.values())
        self.encoder = Encoder(params.model_copy(update={"layers": 1}), dropout)

    def forward(self, x: Tensor, neighbours: Neighbours) -> Memory:
        """`x` [N, d_model] are the embeddings of their words."""
        features = neighbours.packing.pack(neighbours.features).unbind(1)
        for embedding, feature in zip(self.features, features, strict=True):
            x = x.add(embedding(feature), alpha=0.5)
        return self.encoder(x, neighbours.packing)._replace(words=neighbours.words)
