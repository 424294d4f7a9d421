"""Fitting a model, on one device or many, safely across interruptions."""
