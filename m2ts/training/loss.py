"""Eq. 10, for any decoder."""

import torch
from torch import Tensor

from m2ts.inputs.summaries import Targets
from m2ts.nn.decoder import Scores, known
from m2ts.nn.packing import MASKED


def summed_loss(
    scores: Scores, copyable: Tensor | None, targets: Targets, smoothing: float = 0.0
) -> tuple[Tensor, Tensor]:
    """The loss to minimise, and the same without smoothing, each summed over the batch."""
    packing, size = targets.packing, scores.logits.shape[1]
    exact = torch.promote_types(scores.logits.dtype, torch.float32)
    vocabulary = scores.logits.log_softmax(-1, dtype=exact)  # [N, V]
    words = packing.pack(targets.words)
    log_p = vocabulary.gather(1, known(words, size)[:, None]).squeeze(1)
    if copyable is not None and scores.copy_logits is not None:
        is_copy = copyable[packing.owners] == words[:, None]  # [N, S]
        # A word that can be copied earns nothing by being called unknown.
        must_copy = is_copy.any(1) & (words >= size)
        by_each_way = torch.cat(
            [log_p.masked_fill(must_copy, MASKED)[:, None], MASKED * ~is_copy], 1
        )
        log_p = (scores.copy_logits.log_softmax(-1) + by_each_way).logsumexp(1)
    smoothed = torch.lerp(log_p, vocabulary.mean(1), smoothing) if smoothing else log_p
    is_real = packing.pack(packing.mask)
    return -(smoothed * is_real).sum(), -(log_p.detach() * is_real).sum()
