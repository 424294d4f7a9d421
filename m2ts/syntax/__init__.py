"""From source text to functions, subtokens and trees."""
