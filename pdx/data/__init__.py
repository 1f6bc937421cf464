"""From a table in a file to arrays for the models."""

from pdx.data.dataset import Dataset, Feature
from pdx.data.layout import Layout
from pdx.data.loading import NewRows, load, load_cohort, load_new
from pdx.data.spec import DataSpec
from pdx.data.surveying import ColumnSurvey, Survey, survey

__all__ = [
    "ColumnSurvey",
    "DataSpec",
    "Dataset",
    "Feature",
    "Layout",
    "NewRows",
    "Survey",
    "load",
    "load_cohort",
    "load_new",
    "survey",
]
