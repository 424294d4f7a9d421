"""The whole of Figure 2: V-Transformer, with the tree as a second memory."""

from torch import Tensor

from m2ts.inputs.ast_graph import AstGraph
from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs
from m2ts.inputs.node_vectors import NodeVectors
from m2ts.inputs.tokens import Subtokens
from m2ts.models.m2ts.acf import ACF
from m2ts.models.m2ts.msa import MSA, MsaParams
from m2ts.models.v_transformer.network import VariantParams, VTransformer
from m2ts.nn.attention import Memory
from m2ts.nn.encoder import Encoder
from m2ts.params import Settings


class M2TS(VTransformer):
    inputs = (Subtokens, NodeVectors, AstGraph)
    sections = (MsaParams,)
    memories = 2

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        self.msa = MSA(settings[MsaParams], inputs[NodeVectors].width, self.params.d_model)
        self.ast_encoder = Encoder(self.params, self.dropout)
        # "M2TS (attention)" leaves the two modalities for its decoder to join.
        is_fused = settings[VariantParams].decoder == "combined"
        self.acf = ACF(self.params.d_model) if is_fused else None

    def encode_code(self, tokens: Tensor, batch: Batch) -> list[Memory]:
        """M, then F'."""
        [code], nodes = super().encode_code(tokens, batch), batch[NodeVectors]
        z = self.msa(nodes, batch[AstGraph])
        ast = self.ast_encoder(z, nodes.packing)
        return [code, self.acf(z, ast, code) if self.acf else ast]
