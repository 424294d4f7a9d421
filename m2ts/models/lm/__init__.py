"""A pretrained language model that writes the summary itself, as it is or tuned with LoRA."""

from m2ts.models.lm.network import LM

__all__ = ["LM"]
