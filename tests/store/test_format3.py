"""Files of format 3, from simulated data. Every later release must open them, so never write them again."""

from pathlib import Path

import pandas as pd
import pytest

import pdx

FILES = Path(__file__).parent / "format3"


@pytest.mark.parametrize(("name", "shown"), [("tasks", "logistic + covariates"), ("inequality", "size=6")])
def test_a_result_folder_opens_whole_and_is_compared(name, shown, cli):
    results = pdx.Results(FILES / name)
    assert results.manifest.format == 3
    assert {table: len(results.table(table)) for table in results.manifest.tables} == results.manifest.tables
    assert shown in cli("compare", FILES / name).said


def test_each_case_keeps_its_signals():
    assert pdx.Results(FILES / "inequality").signals_of(2).recovered["tseng"].shape == (6,)


@pytest.mark.parametrize("name", ["auto", "fused", "tuned_logistic"])
def test_a_model_file_predicts_as_it_did(name):
    old = pd.read_csv(FILES / "models" / f"{name}.csv")
    found = pdx.predict(FILES / "models" / f"{name}.pdx", FILES / "voices.csv").head(len(old))
    assert found["score"].tolist() == pytest.approx(old["score"].tolist())
    assert found["predicted"].tolist() == old["predicted"].tolist()


def test_a_forest_predicts_as_it_did_and_knows_its_training_rows(refused):
    model = FILES / "models" / "extra_trees.pdx"
    table = pd.read_csv(FILES / "wide.csv")
    changed = table.assign(m0=table["m1"], m2=table["m3"], m4=table["m5"], m6=table["m7"])
    assert pdx.predict(model, changed)["score"].head(8).tolist() == pytest.approx(
        [-0.2, 0.6, -1.0, 1.0, -1.0, 1.0, -1.0, 0.6]
    )
    table.head(30).to_csv("part.csv", index=False)
    assert "this row trained the model" in refused("evaluate", "part.csv", "--model", model)
