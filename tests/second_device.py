"""A GPU simulated on the CPU. It computes the same, but keeps apart the tensors that are on it."""

from collections import Counter
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

DEVICE = torch.device("cuda", 0)
# Each makes the host wait: for a value, or for the size of its result.
READS = {"item", "tolist", "nonzero", "equal", "unique", "masked_select", "bincount"}
READS |= {"__bool__", "__int__", "__float__", "__index__"}
COPIES = {"copy_", "_foreach_copy_", "__set__", "_has_compatible_shallow_copy_type"}


def is_on_device(tensor):
    return getattr(tensor.untyped_storage(), "is_on_device", False)


def mark(found):
    for tensor in tree_leaves(found):
        if isinstance(tensor, Tensor):
            tensor.untyped_storage().is_on_device = True
    return found


def device_among(values):
    """That which a call names, if any."""
    for value in values:
        if isinstance(value, torch.device) or (isinstance(value, str) and value in ("cpu", "cuda")):
            return torch.device(value).type
    return None


def grouped_on_device(*arguments, group=torch._C._group_tensors_by_device_and_dtype):
    """The optimisers ask this of C++, which would tell them the truth."""
    return {(DEVICE, dtype): found for (_, dtype), found in group(*arguments).items()}


class SecondDevice(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.reads = Counter()
        self._patch = patch("torch._C._group_tensors_by_device_and_dtype", grouped_on_device)

    def __enter__(self):
        self._patch.start()
        return super().__enter__()

    def __exit__(self, *details):
        self._patch.stop()
        return super().__exit__(*details)

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name == "__get__":
            return self._attribute(function, args[0])
        if name == "pin_memory":
            return args[0]
        if name in ("to", "cpu"):
            return self._moved(function, args, kwargs)
        if name == "_parse_to":
            return function(*args, **kwargs)
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, Tensor)]
        is_there = any(map(is_on_device, tensors))
        if is_there:
            self._check(name, args, tensors)
        if named := device_among(kwargs.values()):
            is_there, kwargs = named == "cuda", kwargs | {"device": "cpu"}
        found = function(*args, **kwargs)
        return mark(found) if is_there and name not in COPIES else found

    def _attribute(self, getter, tensor):
        value, name = getter(tensor), getter.__self__.__name__
        if not is_on_device(tensor):
            return value
        return {"device": DEVICE, "is_cpu": False}.get(name, mark(value))

    def _moved(self, function, args, kwargs):
        tensor, *rest = args
        like = ["cuda" if is_on_device(a) else "cpu" for a in rest if isinstance(a, Tensor)]
        start = "cuda" if is_on_device(tensor) else "cpu"
        end = (
            "cpu" if function.__name__ == "cpu" else device_among([*like, *rest, *kwargs.values()])
        )
        rest, kwargs = tree_map(lambda a: "cpu" if device_among([a]) else a, (rest, kwargs))
        found = function(tensor, *rest, **kwargs)
        if end not in (None, start):
            found = found.clone()
            self.reads["cpu"] += end == "cpu"
        return mark(found) if (end or start) == "cuda" else found

    def _check(self, name, args, tensors):
        assert name not in ("numpy", "__array__"), "a tensor on the device was handed to NumPy"
        is_indexing = name in ("__getitem__", "__setitem__")
        has_mask = is_indexing and any(
            isinstance(index, Tensor) and index.dtype == torch.bool
            for index in tree_leaves(args[1])
        )
        self.reads[name] += name in READS or has_mask
        on_host = [tensor for tensor in tensors if tensor.ndim and not is_on_device(tensor)]
        assert name in COPIES or not on_host, f"{name} mixes devices"
