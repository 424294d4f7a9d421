"""Where and how a model runs: the device, the precision, the processes and pretrained weights."""
