"""The paper's Figure 2. Its encoders and combined decoder are the Transformer's, in nn/."""

from m2ts.models.m2ts.network import M2TS

__all__ = ["M2TS"]
