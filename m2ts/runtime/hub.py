"""Which files a pretrained model's name stands for."""

from pathlib import Path

from m2ts.errors import M2TSError

# The models that the presets name, at the commits that the published results were made with.
PINNED = {
    "google/bert_uncased_L-2_H-128_A-2": "30b0a37ccaaa32f332884b96992754e246e48c5f",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "HuggingFaceTB/SmolLM2-135M": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",  # sbert
}


def locate(model: str) -> tuple[str, str | None]:
    """A folder and None, or a name on huggingface.co and a commit, from NAME or NAME@REVISION.

    A branch stands for the commit that it was first fetched at, so that no run moves with it.
    """
    if Path(model).exists():
        return model, None
    name, _, revision = model.partition("@")
    if not revision and name in PINNED:
        return name, PINNED[name]
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # slow to import

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision or None)
        if not isinstance(config, str):
            config = hf_hub_download(name, "config.json", revision=revision or None)
    except (OSError, ValueError) as error:
        raise M2TSError(f"{model} is neither a folder nor on huggingface.co: {error}") from error
    return name, Path(config).parent.name  # the cache names a snapshot after its commit
