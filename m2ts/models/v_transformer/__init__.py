"""V-Transformer: a Transformer over the code alone, on which M2TS and two baselines build."""

from m2ts.models.v_transformer.network import VTransformer

__all__ = ["VTransformer"]
