"""From a table in a file to arrays for the models."""

from pdx.data.dataset import Dataset, Feature
from pdx.data.loading import load
from pdx.data.spec import DataSpec

__all__ = ["DataSpec", "Dataset", "Feature", "load"]
