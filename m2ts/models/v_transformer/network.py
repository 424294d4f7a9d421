"""An encoder for the code, a decoder, and whichever of the additions the params ask for."""

from typing import ClassVar, Literal

from torch import Tensor, nn

from m2ts.inputs.batch import Batch
from m2ts.inputs.input import FittedInputs, Kinds
from m2ts.inputs.lm_prompt import LMPrompt
from m2ts.inputs.retrieved import RetrievalParams, RetrievedSummaries
from m2ts.inputs.tokens import Subtokens
from m2ts.models.architecture import Architecture
from m2ts.models.v_transformer.gru import GRUStack
from m2ts.models.v_transformer.lm_fusion import LMFusion, LMFusionParams
from m2ts.models.v_transformer.retrieved import NeighbourEncoder
from m2ts.nn.attention import Memory
from m2ts.nn.decoder import State
from m2ts.nn.decoder_stack import DecoderStack
from m2ts.nn.encoder import Encoder
from m2ts.nn.layers import Dropout, word_embedding
from m2ts.nn.params import TransformerParams
from m2ts.nn.pointer import Copying
from m2ts.nn.transformer_decoder import TransformerDecoder
from m2ts.params import Natural, Section, Sections, Settings
from m2ts.vocabulary import SUMMARY


class VariantParams(Section):
    section = "model"
    decoder: Literal["combined", "gru"]
    copying: bool
    relative_positions: Natural


class VTransformer(Architecture):
    inputs: ClassVar[Kinds] = (Subtokens,)
    sections: ClassVar[Sections] = (
        TransformerParams,
        VariantParams,
        RetrievalParams,
        LMFusionParams,
    )
    # For a subclass to change: how many memories `encode_code` gives, and the decoder's class.
    memories: ClassVar[int] = 1
    word_decoder: ClassVar[type[TransformerDecoder]] = TransformerDecoder

    @classmethod
    def inputs_for(cls, settings: Settings) -> Kinds:
        prompt = (LMPrompt,) if settings[LMFusionParams].model else ()
        retrieved = (RetrievedSummaries,) if settings[RetrievalParams].neighbours else ()
        return (*prompt, *cls.inputs, *retrieved)

    def __init__(self, settings: Settings, inputs: FittedInputs) -> None:
        super().__init__(settings, inputs)
        self.params = params = settings[TransformerParams]
        variant, retrieves = settings[VariantParams], settings[RetrievalParams].neighbours > 0
        self.dropout = Dropout(params.dropout)
        self.code_embedding = word_embedding(inputs.size("code"), params.d_model)
        self.code_encoder = self.make_code_encoder(variant)
        self.neighbour_encoder = NeighbourEncoder(params, self.dropout) if retrieves else None

        layers = DecoderStack if variant.decoder == "combined" else GRUStack
        stack = layers(params, self.dropout, self.memories + retrieves)
        words = self.word_decoder(stack, inputs.size(SUMMARY), params.d_model, self.dropout)
        self._embed_words = words.embed
        self.decoder = Copying(words, sources=2 + retrieves) if variant.copying else words
        if (fusion := settings[LMFusionParams]).model:
            self.decoder = LMFusion(self.decoder, inputs[LMPrompt].folder, fusion.lora_rank)

    def make_code_encoder(self, variant: VariantParams) -> nn.Module:
        return Encoder(self.params, self.dropout, variant.relative_positions)

    def encode_code(self, tokens: Tensor, batch: Batch) -> list[Memory]:
        """From the embedded subtokens, their own memory and then any others."""
        return [self.code_encoder(tokens, batch[Subtokens].packing)]

    def encode(self, batch: Batch) -> list[Memory]:
        code = batch[Subtokens]
        tokens = self.code_embedding(code.packing.pack(code.ids)) * self.params.d_model**0.5
        first, *others = self.encode_code(tokens, batch)
        memories = [first._replace(words=code.words, identifiers=code.identifiers), *others]
        if self.neighbour_encoder:
            neighbours = batch[RetrievedSummaries]
            words = self._embed_words(neighbours.packing.pack(neighbours.words))
            memories.append(self.neighbour_encoder(words, neighbours))
        return memories

    def start(self, batch: Batch, is_search: bool) -> State:
        state = super().start(batch, is_search)
        if isinstance(self.decoder, LMFusion) and (prompt := batch.get(LMPrompt)):
            return self.decoder.read(prompt, state, is_search)
        return state
