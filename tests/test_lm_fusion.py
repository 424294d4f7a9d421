from pathlib import Path

import numpy as np
import pytest
import torch
from support import make_llama
from tiny_model import CPU, VARIANTS, Tiny
from transformers import AutoTokenizer, LlamaModel

from m2ts.inputs.batch import Update
from m2ts.inputs.lm_prompt import LMPrompt
from m2ts.nn.language_model import LanguageModel
from m2ts.nn.packing import Packing
from m2ts.runtime.weights import learnt_tensors

SCALED = {"rope_parameters": {"rope_type": "linear", "factor": 2.0}, "attention_bias": True}


@pytest.mark.parametrize("changes", [{}, SCALED], ids=["plain", "scaled and biased"])
@torch.no_grad()
def test_untrained_it_computes_what_transformers_does(tmp_path, changes):
    folder = make_llama(tmp_path, **changes)
    ours, theirs = LanguageModel(folder, lora_rank=2), LlamaModel.from_pretrained(folder)
    texts = torch.randint(300, (2, 16), generator=torch.Generator().manual_seed(0))
    lengths = np.array([7, 3])
    prompts, words = Packing.of(lengths, CPU), Packing.of(np.array([8, 8]), CPU)
    cache, _ = ours.read(ours.embedding(texts[:, :8]), prompts, is_search=False)
    positions = torch.tensor(lengths)[:, None] + torch.arange(8)
    x = ours.embedding(texts.gather(1, positions).flatten())
    expected = theirs(texts).last_hidden_state.take_along_dim(positions[..., None], 1)
    torch.testing.assert_close(ours(x, positions.flatten(), words, cache), expected.flatten(0, 1))


def test_a_lower_precision_leaves_the_rotary_frequencies_exact(llama):
    rotary = LanguageModel(Path(llama), lora_rank=2).bfloat16().model.rotary_emb
    assert rotary.inv_freq.equal(LlamaModel.from_pretrained(llama).rotary_emb.inv_freq)


def spelt(llama, batch):
    prompt, tokenizer = batch[LMPrompt], AutoTokenizer.from_pretrained(llama)
    rows = (own[is_real] for own, is_real in zip(prompt.subwords, prompt.packing.mask, strict=True))
    return [tokenizer.decode(subwords[subwords >= 0]) for subwords in rows]


def test_code_reads_alike_however_it_is_spaced(llama):
    code = ["List < T > all ( int [ ] a ) { return a . b ( 1 , ! c ) ; }"]
    code.append("List<T> all(int[] a){\n\treturn a.b(1,!c);\n}")
    batch = Tiny(VARIANTS["lm fusion alone"]).read(*code).batch(np.arange(2), CPU, torch.float32)
    assert spelt(llama, batch) == ["List<T> all(int[] a) { return a.b(1, !c); }\n"] * 2
    short = Tiny(VARIANTS["lm fusion alone"] | {"lm_fusion.max_code": 5}).batch(0)
    assert short[LMPrompt].packing.lengths.tolist() == [6]


def test_a_prompt_is_the_code_and_any_nearest_summary(llama):
    tiny = Tiny(VARIANTS["lm fusion"])
    [shown], [withheld] = (spelt(llama, tiny.batch(0, update=Update(0, n))) for n in (1, 8))
    assert withheld.startswith("int get")
    assert shown.startswith(f"{withheld}// returns the ")
    assert shown.endswith(".\n")
    assert shown.count("//") == 1


def test_only_the_adapters_are_trained_and_saved():
    learnt = learnt_tensors(Tiny(VARIANTS["lm fusion"]).model)
    assert {name.split(".")[-3] for name in learnt if ".lm." in name} == {"lora_A", "lora_B"}
