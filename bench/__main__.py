"""`python -m bench [CASE...]` prints each ratio against its peer."""

import sys
import warnings

from threadpoolctl import threadpool_limits

from bench import commands, large, solvers, tuning

ON_ONE_THREAD = [solvers.iterative, solvers.direct, tuning.genetic, tuning.leave_one_person_out]
ON_ALL_CORES = [large.many_rows, commands.start_up, commands.two_cores]


def quantity(value, unit):
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:.3g} {unit}" if value < 1000 else f"{value:,.0f} {unit}"


def main(asked):
    warnings.simplefilter("ignore")
    cases = {case.__name__: case for case in ON_ONE_THREAD + ON_ALL_CORES}
    if set(asked) - set(cases):
        sys.exit(f"The cases are: {', '.join(cases)}")
    print("| Case | pdx | Peer | Its figure | Ratio | Target |\n|---|--:|---|--:|--:|--:|")
    for name in asked or cases:
        with threadpool_limits(1 if cases[name] in ON_ONE_THREAD else None):
            for result in cases[name]():
                ratio = result.theirs / result.ours
                target = (
                    "" if result.target is None else f"{result.target:.3g}" + ", missed" * int(ratio < result.target)
                )
                cells = quantity(result.ours, result.unit), result.peer, quantity(result.theirs, result.unit)
                print(f"| {result.case} | {' | '.join(cells)} | {ratio:.3g} | {target} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
