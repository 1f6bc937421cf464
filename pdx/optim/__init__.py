"""Regularised least squares: the problem, iterative schemes, an exact solver and a genetic search."""
