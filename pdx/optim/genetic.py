"""A genetic search over bit strings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pdx.arrays import Array

Fitness = tuple[float, ...]
"""Compared from left to right, so later entries break ties. Larger is fitter."""


@dataclass(frozen=True)
class Evolution:
    best: int
    history: Array
    """The best and the mean of the first entry of the fitness, by generation."""


def evolve(
    fitness: Callable[[int], Fitness],
    bits: int,
    rng: np.random.RandomState,
    *,
    population: int,
    generations: int,
    tournament: int,
    crossover: float,
    mutation: float,
) -> Evolution:
    """Tournament selection, one-point crossover and bit-flip mutation; the fittest always survives."""
    places = 1 << np.arange(bits)
    genomes, history = rng.randint(1 << bits, size=population, dtype=np.int64), []
    for _ in range(generations + 1):
        scores = [fitness(genome) for genome in genomes.tolist()]
        ranked = genomes[sorted(range(population), key=scores.__getitem__, reverse=True)]
        history.append((max(scores)[0], np.mean([score[0] for score in scores])))

        mothers, fathers = ranked[rng.randint(population, size=(2, population, tournament)).min(axis=-1)]
        tails = places[rng.randint(1, bits, size=population)] - 1
        tails *= rng.random_sample(population) < crossover
        flips = (rng.random_sample((population, bits)) < mutation) @ places
        genomes = (mothers & ~tails | fathers & tails) ^ flips
        genomes[0] = ranked[0]
    return Evolution(int(ranked[0]), np.array(history))
