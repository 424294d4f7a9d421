"""Which of a model's tensors training changes."""

from torch import Tensor, nn


def trainable(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def statistics(model: nn.Module) -> dict[str, Tensor]:
    """Its buffers that are saved, such as a BatchNorm's."""
    saved = model.state_dict().keys()
    return {name: buffer for name, buffer in model.named_buffers() if name in saved}


def learnt_tensors(model: nn.Module) -> dict[str, Tensor]:
    """All that a checkpoint or a model folder holds. Frozen weights lie with their input."""
    return trainable(model) | statistics(model)


def parameter_counts(model: nn.Module) -> dict[str, int]:
    trained = sum(weight.numel() for weight in trainable(model).values())
    frozen = sum(weight.numel() for weight in model.parameters()) - trained
    return {"parameters": trained, "frozen_parameters": frozen}
