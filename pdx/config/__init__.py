"""From a YAML file to a validated experiment."""

from pdx.config.loading import build, load
from pdx.config.schema import Config, Row

__all__ = ["Config", "Row", "build", "load"]
