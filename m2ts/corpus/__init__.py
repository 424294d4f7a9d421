"""Corpora: one reader per layout, cleaning, duplicates and splitting."""
