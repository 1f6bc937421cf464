"""From a table in a file to arrays for the models. Each step imports only those before it.

1. `formats` reads a file or a DataFrame into a RawTable, which `table` defines. Nothing else knows about formats.
2. `roles` says how a column is read as the label, the person, a covariate or a feature.
3. `gathering` stacks and joins the files that a DataSpec names.
4. `assigning` gives each column of a training table its role, runs the `checks`, and fits a Schema.
   `remedies` tries what its problems advise, and makes one message of them.
   For a cohort or new rows, `matching` finds that Schema's columns instead.
5. `assembly` sorts and hashes the rows into a Dataset. `loading` takes these steps in order.

Other packages import the names below, `spec`, and the helpers for text in `table.cells`.
"""

from pdx.data.assigning import Roles
from pdx.data.checks.row_pairs import hashed_pairs
from pdx.data.dataset import Dataset
from pdx.data.loading import NewRows, load, load_cohort, load_new, survey
from pdx.data.roles.features import Feature
from pdx.data.schema import Schema
from pdx.data.spec import DataSpec, Frames

__all__ = [
    "DataSpec",
    "Dataset",
    "Feature",
    "Frames",
    "NewRows",
    "Roles",
    "Schema",
    "hashed_pairs",
    "load",
    "load_cohort",
    "load_new",
    "survey",
]
