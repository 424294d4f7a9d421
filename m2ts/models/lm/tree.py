"""M2TS's view of the tree, as an input to a language model."""

from torch import Tensor, nn

from m2ts.models.m2ts.acf import ACF
from m2ts.nn.attention import KeyValues, Memory
from m2ts.nn.rnn import as_source, dot_attention

TREE_WIDTH = 128


class TreeReader(nn.Module):
    """Each word of the summary attends to F', and adds what it finds to its embedding.

    That starts at zero, so the language model begins as it was pretrained.
    """

    def __init__(self, lm_width: int) -> None:
        super().__init__()
        self.acf = ACF(TREE_WIDTH)
        self.code, self.query = (
            nn.Sequential(nn.LayerNorm(lm_width), nn.Linear(lm_width, TREE_WIDTH)) for _ in range(2)
        )
        self.norm = nn.LayerNorm(TREE_WIDTH)
        self.output = nn.Linear(TREE_WIDTH, lm_width, bias=False)
        nn.init.zeros_(self.output.weight)

    def read(self, tree: Memory, code: Memory) -> KeyValues:
        """F', from MSA's Z and the language model's states for the code."""
        fused = self.acf(tree.states, tree, Memory(self.code(code.states), code.packing))
        return as_source(Memory(self.norm(fused.states), fused.packing))

    def forward(self, words: Tensor, fused: KeyValues) -> Tensor:
        found = dot_attention(self.query(words) * TREE_WIDTH**-0.5, fused)
        return self.output(found * TREE_WIDTH**-0.5)
