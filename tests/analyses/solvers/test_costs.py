import shutil

import numpy as np
import pytest
from scipy import stats

import pdx
from pdx.analyses.scores.claims import judgements
from pdx.analyses.scores.scores import ScoreTables
from pdx.analyses.solvers.convergence import Convergence
from pdx.analyses.solvers.costs import CostRatio
from pdx.analyses.solvers.traces import Profiles, Traces, performance_ratios
from pdx.errors import InputError
from pdx.store.results import Results

SPLIT = {"method": "holdout", "by": "recording", "test": 0.3}
LASSO = {"model": "elm", "nodes": 10, "penalty": "l1", "lambda": 0.5, "gaps": [1e-2], "iterations": 2000}
CRAWL = {"solver": "forward_backward", "tau": "1e-6/L"}
HIDDEN = {"hide": ["profiles"]}


def claim(model, rival, by="products"):
    return {"text": f"{model} {rival} {by}", "model": model, "beats": [rival], "by": by}


@pytest.fixture(scope="module")
def race(run):
    models = [
        {"name": "fista", "solver": "fista"},
        {"name": "slow", "solver": "fista", "tau": "0.1/L"},
        {"name": "crawl", **CRAWL},
        {"name": "cut", "solver": "fista", "iterations": 2},
        {"name": "wild", "solver": "fista", "tau": "1000/L"},
        {"name": "exact", "solver": "exact"},
    ]
    claims = [claim("fista", rival) for rival in ("slow", "crawl", "cut", "wild", "exact")]
    claims += [claim("crawl", "fista"), claim("crawl", "wild"), claim("slow", "fista", "proximal_steps")]
    claims += [claim("fista", "crawl", by) for by in ("gradients", "iterations", "seconds")]
    return run(defaults=LASSO, models=models, claims=claims, split=SPLIT, repeats=5)


@pytest.mark.parametrize(
    ("text", "verdict", "words"),
    [
        ("fista slow products", "holds", "times the products of slow"),
        ("slow fista proximal_steps", "contradicted", "times the proximal steps of fista"),
        ("fista crawl products", "holds", "crawl never reaches a gap of 0.01 in 4,000 products"),
        ("fista crawl gradients", "holds", "in 2,000 gradients"),
        ("fista crawl iterations", "holds", "in 2,000 iterations"),
        ("fista crawl seconds", "holds", "never reaches"),
        ("crawl fista products", "contradicted", "fista does in 5 of 5 fits"),
        ("fista wild products", "holds", "it diverges"),
        ("fista cut products", "holds", "stopped after only 4 products"),
        ("crawl wild products", "not shown", "neither"),
        ("fista exact products", "not shown", "linear solves"),
    ],
)
def test_a_scheme_that_never_reaches_the_gap_loses(race, text, verdict, words):
    (judged,) = [one for one in judgements(race) if one.claim == text]
    assert judged.verdict == verdict
    assert words in judged.evidence


def test_a_miss_in_some_fits_is_charged_twice_the_most_spent(race):
    results = Results(race.folder)
    table = results.table("convergence")
    own, rival = (table[table["model"] == name].copy() for name in ("fista", "slow"))
    table.loc[own.index[0], ["products", "last_products"]] = [np.nan, 50_000]
    ratio = CostRatio(*results.models[:2], 1e-2, "products")
    charged = np.append(100_000, own["products"][1:])
    assert ratio.log_ratio(1).mean == pytest.approx(np.log(stats.gmean(charged / rival["products"].to_numpy())))
    assert ratio.misses() == ["fista misses it in 1 of 5"]


def test_compare_ranks_by_cost(race, cli):
    said = cli("compare", race.folder, "--metric", "products").said
    table = said.partition("Products to a gap of 0.01")[2]
    assert table.index("fista 5/5") < table.index("slow 5/5") < table.index("crawl 0/5 not reached loses")
    assert "exact" not in table
    assert "exact 5/5" in cli("compare", race.folder, "--metric", "seconds").said
    assert "wins" in cli("compare", race.folder, "--metric", "products", "--against", "crawl").said


def test_compare_by_cost_needs_gaps(run, refused):
    assert "have `gaps`" in refused("compare", run(models=["majority"]).folder, "--metric", "products")


def test_a_folder_without_products_is_compared_by_gradients(repository, cli, refused):
    old = Results(shutil.copytree(repository / "tests/store/format1/every_table", "old"))
    for table in Convergence().blocks(old):
        assert any(heading.startswith("Gradients") for heading in table.columns)
        assert not any(heading.startswith("Products") for heading in table.columns)
    cli("compare", "old", "--metric", "gradients")
    assert "earlier release" in refused("compare", "old", "--metric", "products")


def test_the_table_and_figures_count_products(race):
    (table,) = Convergence().blocks(race)
    assert [heading.split()[0] for heading in table.columns[1:5]] == ["Iterations", "Products", "Proximal", "ms"]
    iterations, products, proximal_steps = (int(text.replace(",", "")) for text in table.rows[0][1:4])
    assert (products, proximal_steps) == (2 * iterations, iterations)
    assert "F* is the exact optimum." in table.notes
    assert "the exact optimum" in next(Traces().blocks(race)).caption

    (profile,) = Profiles().blocks(race)
    ratios = profile.data["panels"]["To a gap of 0.01"]
    assert ratios["fista"].tolist() == [1] * 5
    assert np.isinf(ratios["crawl"]).all()
    assert "exact" not in ratios
    assert "profile_1.pdf" in race.manifest.files


def test_performance_ratios():
    costs = np.array([[10, 20, np.nan], [30, 10, 10], [np.nan, np.nan, np.nan]])
    np.testing.assert_array_equal(performance_ratios(costs), [[1, 2, np.inf], [3, 1, 1], [np.inf] * 3])


def test_batched_and_single_times_have_their_own_columns(run):
    models = [{"name": name, "solver": name} for name in ("fista", "linesearch")]
    defaults = {"model": "elm", "nodes": 10, "penalty": "l1", "iterations": 20}
    results = run(defaults=defaults, models=models, split=SPLIT, repeats=4, report={"columns": ["seconds", "auc"]})
    (table,) = ScoreTables().blocks(results)
    assert table.columns[1:3] == ["Time (ms)", "Batched time (ms)"]
    assert [[text == "–" for text in row[1:3]] for row in table.rows] == [[True, False], [False, True]]


def tuned(name, steps):
    return {"name": name, "solver": "fista", "tune": {"metric": "products", "instances": 2, "space": {"tau": steps}}}


def test_tuning_finds_the_cheapest_step_and_the_report_states_the_budget(run):
    models = [tuned("a", ["1e-6/L", "1000/L", "0.1/L", "1/L"]), {"name": "b", "solver": "fista"}]
    results = run(defaults=LASSO, models=models, split=SPLIT, claims=[claim("a", "b")], report=HIDDEN)
    assert set(results.fits.query("model == 'a'")["chosen"]) == {'{"tau": "1/L"}'}
    by_model = results.table("convergence").groupby("model")["products"].apply(list)
    assert by_model["a"] == by_model["b"]
    (table,) = Convergence().blocks(results)
    assert "an equal budget: 4 settings on 2 instances for a" in " ".join(table.notes)
    assert "only a was tuned" in judgements(results)[0].evidence


def test_unequal_budgets_are_refused(run):
    with pytest.raises(InputError, match="equal budget"):
        run(defaults=LASSO, models=[tuned("a", ["1/L", "0.5/L"]), tuned("b", ["1/L"])], split=SPLIT)


def test_a_recovery_problem_is_tuned_and_compared_by_cost(race, cli):
    solvers = [tuned("a", ["1e-6/L", "1/L"]), {"name": "b", "solver": "fista", "tau": "0.2/L"}]
    config = {
        "problem": {"kind": "sparse_recovery", "size": 128},
        "repeats": 4,
        "defaults": {"gaps": [1e-3]},
        "solvers": solvers,
        "claims": [claim("a", "b")],
        "report": {"hide": ["profiles", "recovered", "quality"]},
    }
    results = pdx.run(config, "problem", jobs=1)
    assert set(results.fits.query("model == 'a'")["chosen"]) == {'{"tau": "1/L"}'}
    assert judgements(results)[0].verdict == "holds"
    assert "duality bound" in next(Convergence().blocks(results)).notes[0]

    own, rival = results.models
    paired = stats.ttest_rel(np.log(own.rows("fits")["products"]), np.log(rival.rows("fits")["products"]))
    assert CostRatio(own, rival, 1e-3, "products").log_ratio(1).p == pytest.approx(paired.pvalue)
    assert cli("compare", "problem", race.folder, "--metric", "products").said.count("Products to a gap") == 2


@pytest.mark.parametrize(("limit", "verdict"), [({}, "not shown"), ({"products": 4000}, "contradicted")])
def test_the_default_limit_makes_no_cheaper_scheme_lose(limit, verdict):
    # On ½(w − 1)², Tseng's method needs about 760 iterations of four products, and the other 1,150 of two.
    solvers = [{"solver": "tseng", "tau": 0.00302}, {"solver": "forward_backward", "tau": 0.002}]
    config = {
        "problem": {"kind": "matrix", "A": np.eye(2), "b": np.ones(2), "lambda": 0, "noise": 0.01},
        "repeats": 2,
        "defaults": {"residuals": [0.1], **limit},
        "solvers": solvers,
        "claims": [claim("tseng", "forward_backward")],
        "report": {"hide": ["profiles", "recovered", "quality"]},
    }
    (judged,) = judgements(pdx.run(config, "problem", jobs=1))
    assert judged.verdict == verdict
    assert ("the default limit stopped forward_backward" in judged.evidence) == (not limit)
