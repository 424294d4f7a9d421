"""The whole of Figure 2."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from m2ts.features.batch import Batch
from m2ts.model.adviser import Adviser, Reading
from m2ts.model.fusion import ACF
from m2ts.model.gru import GRUCache, GRUDecoder
from m2ts.model.hints import HintEncoder
from m2ts.model.msa import MSA
from m2ts.nn.attention import Memory
from m2ts.nn.encoder import Encoder
from m2ts.nn.kv_cache import KVCache
from m2ts.nn.layers import Dropout, with_positions
from m2ts.nn.packing import MASKED, Packing
from m2ts.nn.pointer import Copyable, Pointer, Scores, preceding
from m2ts.nn.transformer_decoder import CombinedDecoder
from m2ts.params import ModelParams, MsaParams
from m2ts.vocabulary import PAD, UNK


@dataclass(frozen=True)
class Sizes:
    code_vocabulary: int
    summary_vocabulary: int
    node_width: int


@dataclass
class Context:
    """What the decoder has read and written of a batch."""

    cache: KVCache | GRUCache
    source: Copyable | None
    reading: Reading | None

    def follow(self, parents: Tensor) -> None:
        self.cache.follow(parents)
        if self.reading:
            self.reading.cache.follow(parents)

    def keep(self, rows: Tensor) -> None:
        self.cache.keep(rows)
        self.source = self.source.keep(rows) if self.source else None
        if self.reading:
            self.reading.keep(rows)


class M2TS(nn.Module):
    def __init__(
        self,
        params: ModelParams,
        msa: MsaParams,
        sizes: Sizes,
        has_hints: bool,
        adviser: Adviser | None,
    ) -> None:
        super().__init__()
        width, is_combined = params.d_model, params.decoder == "combined"
        self.params, self.sizes = params, sizes
        self.dropout = Dropout(params.dropout)
        self.code_embedding = nn.Embedding(sizes.code_vocabulary, width)
        self.summary_embedding = nn.Embedding(sizes.summary_vocabulary, width)
        self.code_encoder = Encoder(params, self.dropout, relative=params.relative_positions > 0)
        if params.ast:
            self.msa = MSA(msa, sizes.node_width, width)
            self.ast_encoder = Encoder(params, self.dropout)
            self.acf = ACF(width) if is_combined else None
        self.hint_encoder = HintEncoder(params, self.dropout) if has_hints else None
        decoder = CombinedDecoder if is_combined else GRUDecoder
        self.decoder = decoder(params, self.dropout, memories=1 + params.ast + has_hints)
        self.output = nn.Linear(width, sizes.summary_vocabulary, bias=False)
        self.pointer = Pointer(width, has_hints) if params.copying else None
        for embedding in (self.code_embedding, self.summary_embedding):
            nn.init.normal_(embedding.weight, std=width**-0.5)
        self.adviser = adviser

    def encode(self, batch: Batch) -> list[Memory]:
        """M, then F' if the model reads trees, then any hints."""
        packing = batch.code.packing
        tokens = self.code_embedding(packing.pack(batch.code.ids)) * self.params.d_model**0.5
        memories = [code := self.code_encoder(tokens, packing)]
        if batch.trees:
            z = self.msa(batch.trees)
            ast = self.ast_encoder(z, batch.trees.packing)
            memories.append(self.acf(z, ast, code) if self.acf else ast)
        if self.hint_encoder and (hints := batch.hints):
            memories.append(self.hint_encoder(self.embed(hints.words, hints.packing), hints))
        return memories

    def embed(self, words: Tensor, packing: Packing) -> Tensor:
        return self.summary_embedding(self.known(packing.pack(words))) * self.params.d_model**0.5

    def start(self, batch: Batch, is_search: bool = False) -> Context:
        memories = self.encode(batch)
        source = self.pointer.read(batch, memories) if self.pointer else None
        reading = None
        if self.adviser and batch.prompt:
            reading = self.adviser.read(batch.prompt, source.words if source else None, is_search)
        return Context(self.decoder.start(memories, is_search), source, reading)

    def decode(
        self, written: Tensor, positions: Tensor, length: int, packing: Packing, context: Context
    ) -> Scores:
        """`written` [B, T, CONTEXT] holds the last words at each step, the latest first.

        Their `positions` are below `length`.
        """
        words, source, reading = written[..., 0], context.source, context.reading
        x = with_positions(self.embed(words, packing), positions, length)
        if self.adviser and reading:
            states, gist = self.adviser(words, positions, packing, reading)
            x = x + gist
        hidden = self.decoder(self.dropout(x), packing, context.cache)
        ways = self.pointer(hidden, packing, written, source) if self.pointer and source else None
        scores = Scores(self.output(hidden), ways)
        if self.adviser and reading:
            return self.adviser.advise(scores, hidden, states, packing, reading)
        return scores

    def known(self, words: Tensor) -> Tensor:
        return words.where(words < self.sizes.summary_vocabulary, UNK)

    def forward(self, batch: Batch, smoothing: float = 0.0) -> tuple[Tensor, Tensor]:
        """The loss to minimise, and Eq. 10's, each summed over the batch."""
        assert batch.summaries is not None
        packing, inputs, targets = batch.summaries
        self.dropout.redraw()
        context, written = self.start(batch), preceding(inputs, PAD)[:, 1:]
        logits, choices = self.decode(written, packing.positions, packing.width, packing, context)
        exact = torch.promote_types(logits.dtype, torch.float32)
        vocabulary = logits.log_softmax(-1, dtype=exact)  # [N, V]
        words = packing.pack(targets)
        log_p = vocabulary.gather(1, self.known(words)[:, None]).squeeze(1)
        if context.source and choices is not None:
            is_copy = context.source.words[packing.owners] == words[:, None]  # [N, S]
            # A word that can be copied earns nothing by being called unknown.
            must_copy = is_copy.any(1) & (words >= self.sizes.summary_vocabulary)
            ways = torch.cat([log_p.masked_fill(must_copy, MASKED)[:, None], MASKED * ~is_copy], 1)
            log_p = (choices.log_softmax(-1) + ways).logsumexp(1)
        smoothed = torch.lerp(log_p, vocabulary.mean(1), smoothing) if smoothing else log_p
        is_real = packing.pack(packing.mask)
        return -(smoothed * is_real).sum(), -(log_p.detach() * is_real).sum()
