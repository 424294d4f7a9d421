"""From subtokens and trees to the tensors that the model reads."""
