"""One update, and validation."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from m2ts.decoding.predict import predict_together
from m2ts.features.batch import Batch
from m2ts.features.examples import Examples
from m2ts.model.network import M2TS
from m2ts.params import DecodeParams, TrainParams
from m2ts.ragged import cut
from m2ts.runtime.device import dtype_for
from m2ts.runtime.processes import ProcessGroup
from m2ts.scoring.bleu import add_one_bleu, bleu_counts
from m2ts.scoring.cider import cider
from m2ts.scoring.ngrams import NGrams
from m2ts.training.optimizer import Optimizer

# Some rows train without their neighbours, so that a model exported without them still works.
UNHINTED_ONE_IN = 8
LOSS_ROWS, SCORED_ROWS = 10_000, 1000  # the most that each validation reads


class Trainer:
    def __init__(
        self,
        model: M2TS,
        examples: Examples,
        params: TrainParams,
        max_summary: int,
        group: ProcessGroup,
    ) -> None:
        self.model, self.examples, self.params, self.group = model, examples, params, group
        self.max_summary, self.dtype = max_summary, dtype_for(params.precision, group.device)
        self.optimizer = Optimizer(model.to(group.device), params, self.dtype)
        self._shared: nn.Module = model
        if group.size > 1:
            has_solo = bool(model.adviser and params.solo_epochs)
            shared = nn.parallel.DistributedDataParallel(model, find_unused_parameters=has_solo)
            shared.broadcast_buffers = False  # they are frozen weights, which every process has
            self._shared = shared

    def solo(self) -> Self:
        """A trainer of the same model that leaves out any adviser."""
        solo = copy(self)
        solo.examples = replace(self.examples, prompter=None)
        return solo

    def update(self, rows: np.ndarray, step: int, rate: float) -> Tensor:
        """Learn from one global batch. Return this process's part of its summed loss."""
        group, pieces = self.group, self.group.size * self.params.accumulate
        # Seeding each step makes the step number the whole of the random state.
        torch.manual_seed(
            np.random.SeedSequence([self.params.seed, step, group.rank]).generate_state(1)[0]
        )
        self.model.train()
        total = torch.zeros((), device=group.device)
        for piece in np.array_split(rows, pieces)[group.rank :: group.size]:
            # With nothing left to do, a process must still join the others' all-reduce.
            share = group.size / len(rows) if len(piece) else 0.0
            batch = self._batch(piece if len(piece) else rows[:1], step)
            loss, plain_loss = self._shared(batch, self.params.label_smoothing)
            (loss * share).backward()  # Eq. 10
            self.optimizer.collect()
            total += plain_loss * bool(len(piece))
        self.optimizer.step(rate)
        return total

    @torch.no_grad()
    def validation_loss(self, rows: np.ndarray) -> float:
        """The mean over words."""
        rows = _even_sample(rows, LOSS_ROWS)
        self.model.eval()
        total = torch.zeros((), device=self.group.device)
        size = -(-self.params.batch_size // (self.group.size * self.params.accumulate))
        for part in cut(self.examples.by_length(rows), size)[self.group.rank :: self.group.size]:
            total += self.model(self._batch(part))[1]
        return float(self.group.total(total)) / self.words_in(rows)

    def validation_scores(self, rows: np.ndarray) -> dict[str, float]:
        """Of greedy summaries. One sentence for all rows can win on BLEU, but not on CIDEr."""
        self.model.eval()
        sample = _even_sample(rows, SCORED_ROWS)
        greedy = DecodeParams.greedy(self.max_summary)
        words = predict_together(self.group, self.model, self.examples, sample, greedy)
        references = [self.examples.summary_of(row) for row in sample]
        ngrams = NGrams.of(words, references)
        bleu = 100 * add_one_bleu(bleu_counts(ngrams))
        return {"valid_bleu": float(bleu.mean()), "valid_cider": float(cider(ngrams).mean())}

    def words_in(self, rows: np.ndarray) -> int:
        lengths = self.examples.columns["summary"].lengths_of(rows)
        return int(np.minimum(lengths, self.max_summary).sum()) + len(rows)

    def _batch(self, rows: np.ndarray, step: int | None = None) -> Batch:
        unhinted = None if step is None else (rows + step) % UNHINTED_ONE_IN == 0
        return self.examples.batch(rows, self.group.device, self.dtype, self.max_summary, unhinted)


def _even_sample(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: -(-len(rows) // most)]
