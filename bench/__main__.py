"""`python -m bench [CASE...]` prints each ratio against its peer."""

import sys
import warnings

from threadpoolctl import threadpool_limits

from bench import (
    audio,
    commands,
    effects,
    embedding,
    explain,
    inclusions,
    large,
    large_tables,
    lasso,
    nonlinear,
    permutations,
    recovery,
    release,
    solvers,
    timing,
    tuning,
)

ON_ONE_THREAD = [
    audio.classical,
    audio.everything,
    timing.syllable_timing,
    embedding.embedding,
    permutations.permutations_of_ridges,
    permutations.permutations_of_auto,
    permutations.permutations_with_age,
    explain.explain,
    effects.table_of_measures,
    large_tables.bounded_models,
    lasso.lasso_tall,
    lasso.lasso_square,
    lasso.lasso_wide,
    lasso.lasso_recovery,
    lasso.lasso_other_shapes,
    nonlinear.nonlinear,
    recovery.deblurring,
    recovery.sparse_recovery,
    inclusions.variational_inequality,
    solvers.iterative,
    solvers.direct,
    tuning.genetic,
    tuning.leave_one_person_out,
    tuning.nested_with_covariates,
]
ON_ALL_CORES = [
    large.many_rows,
    large_tables.large_csv,
    commands.start_up,
    commands.two_cores,
    release.default_evaluate,
]


def quantity(value, unit):
    if unit == "s" and value < 1e-3:
        return quantity(value * 1e6, "µs")
    if unit == "s" and value < 1:
        return quantity(value * 1e3, "ms")
    if value < 1000:
        return f"{value:.3g} {unit}"
    return f"{value:,.0f} {unit}"


def table_row(result):
    ratio = result.theirs / result.ours
    ours = quantity(result.ours, result.unit)
    theirs = quantity(result.theirs, result.unit)
    return f"| {result.case} | {ours} | {result.peer} | {theirs} | {ratio:.3g} |"


def main(asked):
    warnings.simplefilter("ignore")
    cases = {case.__name__: case for case in ON_ONE_THREAD + ON_ALL_CORES}
    if set(asked) - set(cases):
        sys.exit(f"The cases are: {', '.join(cases)}")
    print("| Case | pdx | Peer | Its figure | Ratio |\n|---|--:|---|--:|--:|")
    for name in asked or cases:
        case = cases[name]
        with threadpool_limits(1 if case in ON_ONE_THREAD else None):
            for result in case():
                print(table_row(result), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
