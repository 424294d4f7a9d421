import numpy as np
import pytest
import torch
from support import error_line, make_llama, run_stage, set_params
from tiny_model import CPU, VARIANTS, Tiny, saved_llama
from transformers import AutoTokenizer, LlamaModel

from m2ts.features.pieces import Speller
from m2ts.model.llama import Llama
from m2ts.nn.packing import Packing


@torch.no_grad()
def test_untrained_it_computes_what_transformers_does(llama):
    ours, theirs = Llama(saved_llama(), rank=2), LlamaModel.from_pretrained(llama)
    texts = torch.randint(300, (2, 12), generator=torch.Generator().manual_seed(0))
    lengths = np.array([7, 3])
    prompts, words = Packing.of(lengths, CPU), Packing.full(2, 4, CPU)
    cache = ours.read(ours.embedding[prompts.pack(texts[:, :8]) + 1], prompts, is_search=False)
    positions = torch.tensor(lengths)[:, None] + torch.arange(4)
    x = ours.embedding[texts.gather(1, positions).flatten() + 1]
    expected = theirs(texts).last_hidden_state.take_along_dim(positions[..., None], 1)
    torch.testing.assert_close(ours(x, positions.flatten(), words, cache), expected.flatten(0, 1))


def spelt(llama, pieces):
    return AutoTokenizer.from_pretrained(llama).decode([piece - 1 for piece in pieces if piece])


def test_code_reads_alike_however_it_is_spaced(llama):
    code = ["List < T > all ( int [ ] a ) { return a . b ( 1 , ! c ) ; }"]
    code.append("List<T> all(int[] a){\n\treturn a.b(1,!c);\n}")
    for pieces in Speller(saved_llama()).code(code, 100).to_pylist():
        assert spelt(llama, pieces) == "List<T> all(int[] a) { return a.b(1, !c); }\n"
    assert len(Speller(saved_llama()).code(code, 5)[0]) == 6


def test_a_prompt_is_the_code_and_any_nearest_summary(llama):
    examples = Tiny(VARIANTS["adviser"]).examples
    prompt = examples.prompter(np.array([0, 0]), CPU, unhinted=np.array([False, True]))
    hinted, unhinted = (
        spelt(llama, pieces[is_real].flatten().tolist())
        for pieces, is_real in zip(prompt.pieces, prompt.packing.mask, strict=True)
    )
    assert unhinted.startswith("int get")
    assert hinted.startswith(f"{unhinted}// returns the ")
    assert hinted.endswith(".\n")
    assert hinted.count("//") == 1


def test_only_the_adapters_are_trained_and_saved():
    model = Tiny(VARIANTS["adviser"]).model
    kept = {name.split(".", 5)[-1] for name in model.state_dict() if ".llama." in name}
    assert kept == {"up", "down.weight"}
    assert model.state_dict().keys() == dict(model.named_parameters()).keys()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (None, "its model_type is bert, and must be llama"),
        ({"tie_word_embeddings": False}, "its tie_word_embeddings is False"),
        ({"rope_parameters": {"rope_type": "linear", "factor": 2.0}}, "its rope_type is linear"),
    ],
)
def test_a_model_of_another_kind_is_refused(project, bert, tmp_path, capsys, changes, message):
    source = make_llama(tmp_path / "other", **changes) if changes else bert
    set_params(project, {"adviser.model": str(source)})
    run_stage(project, "pieces", status=1)
    assert message in error_line(capsys)
