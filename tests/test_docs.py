"""The manual's examples are run as they stand."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import pdx
from pdx.cli.app import app
from pdx.core.resources import TABLES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, *options):
    result = CliRunner().invoke(app, [*shlex.split(line)[1:], *options], env={"COLUMNS": "120"})
    assert result.exit_code == 0, (line, result.output)
    return result.output


def assert_printed(shown, output):
    """Each line of figures in the manual is in the output, where it may go on with more columns."""
    output = " ".join(output.split())
    lines = [line for line in shown.splitlines() if re.search(r"\d", line) and " to 1e" not in line]
    assert lines
    for line in lines:
        assert " ".join(line.split()) in output


def test_the_papers_walk_through_shows_real_output():
    table, compare, _, check, _ = blocks("papers/check-the-papers.md", "sh")
    verdicts, matrix = blocks("papers/check-the-papers.md", "text")
    run(table, "--jobs", "1")
    assert_printed(verdicts, run(compare))
    assert_printed(matrix, run(check))


def test_the_scheme_walk_through_shows_real_output():
    page = "optimisation/compare-a-scheme.md"
    Path("mine.py").write_text(blocks(page, "python")[0], encoding="utf-8")
    *lines, other_tables = blocks(page, "sh")
    files = [word for line in blocks(page, "sh") for word in line.split() if word.endswith(".yaml")]
    for file, config in zip(files, blocks(page, "yaml"), strict=True):
        Path(file).write_text(config, encoding="utf-8")
    run(other_tables, "--jobs", "1")
    assert all(Path("results", name, "table.tex").exists() for name in ("inequality", "image", "elm"))
    for line, shown in zip(lines, blocks(page, "text"), strict=True):
        assert_printed(shown, run(line, "--jobs", "1"))
    for name in ["inertia/sweeps.tex", "inertia/sweep_1.pdf", "race/table.tex", "race/convergence_1.pdf"]:
        assert Path("results", name).exists()


def test_the_example_of_an_inclusion_converges():
    Path("logistic.py").write_text(blocks("optimisation/inclusions.md", "python")[0], encoding="utf-8")
    Path("logistic.yaml").write_text(blocks("optimisation/inclusions.md", "yaml")[0], encoding="utf-8")
    results = pdx.run("logistic.yaml", overrides={"repeats": 2}, jobs=1)
    assert (results.fits["residual"] <= 1e-6).all()


def test_the_guide_to_evaluating_runs():
    table = pd.read_csv(TABLES["oxford"])
    table[table["subject"] % 3 > 0].to_csv("voices.csv", index=False)
    table[table["subject"] % 3 == 0].to_csv("cohort.csv", index=False)
    for line in "".join(blocks("voice/evaluate.md", "sh")).splitlines():
        if "telephone" in line:  # those recordings do not come with pdx
            continue
        quick = ["--repeats", "2", "--jobs", "1"] if line.startswith("pdx evaluate") else []
        run(line, *quick)

    assert pdx.Results("results/evaluate_voices").summary["model"].nunique() == 6
    assert pdx.Results("results/again").predictions.equals(pdx.Results("results/cohort").predictions)
    about_predictions = (ROOT / "docs/voice/model-files.md").read_text("utf-8").partition("\n## ")[0]
    described = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \|", about_predictions, re.M)))
    assert list(pd.read_csv("predictions.csv").columns) == described


def test_the_example_config_runs():
    Path("example.yaml").write_text(blocks("configs.md", "yaml")[0], encoding="utf-8")
    results = pdx.run("example.yaml", overrides={"repeats": 1, "report.show": []}, jobs=1)
    assert results.summary["model"].nunique() == 6
    assert results.summary["auc"].notna().all()


def test_the_python_examples_run(capsys):
    for example in blocks("python.md", "python"):
        exec(example, {})
    printed = capsys.readouterr().out
    assert "Gaussian kernel ELM" in printed
    assert "SVC 2" in printed
    assert "{'lam':" in printed


def test_the_scheme_pages_examples_run():
    Path("mine.py").write_text("\n".join(blocks("optimisation/own-scheme.md", "python")), encoding="utf-8")
    models = [
        {"model": "elm", "nodes": 10, "activation": "mine.py:softsign", "solver": "mine.py:gradient_step"},
        {"model": "kernel_elm", "kernel": "mine.py:cauchy", "width": 20},
    ]
    results = pdx.run({"data": "oxford", "repeats": 1, "models": models, "report": {"show": []}}, jobs=1)
    assert (results.summary["auc"] > 0.5).all()


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\(docs/([\w/-]+\.md)\)", PAGES[0].read_text(encoding="utf-8"), re.M)
    assert sorted(listed) == sorted(page.relative_to(ROOT / "docs").as_posix() for page in PAGES[1:])


def test_the_reference_is_current():
    written = runpy.run_path(str(ROOT / "docs/write_reference.py"))
    assert written["PAGE"].read_text(encoding="utf-8") == written["text"](), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
