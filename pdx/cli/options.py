"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _option(metavar: str, help: str, **more: Any) -> Any:
    return Option(metavar=metavar, help=help, show_default=False, **more)


Data = Annotated[str, Argument(metavar="DATA", help="A CSV, TSV, xlsx, ARFF or Parquet file, or `oxford`.")]
Label = Annotated[str | None, _option("COL", "The column to predict: a name, or a number from 1.")]
Subject = Annotated[str | None, _option("COL", "The column that names the person, or `none` for independent rows.")]
Pattern = Annotated[str | None, _option("REGEX", "Finds the person inside that column, such as 'S\\d+'.")]
Positive = Annotated[list[str] | None, _option("VALUE", "The positive class. Repeat it to pool classes.")]
Negative = Annotated[list[str] | None, _option("VALUE", "The negative class; the rest are positive.")]
Drop = Annotated[list[str] | None, _option("COL", "A column that is no feature. May be repeated.")]
Keep = Annotated[list[str] | None, _option("COL", "A feature that a guard would refuse. May be repeated.")]
DropConstant = Annotated[bool, Option("--drop-constant", help="Leave out constant and empty columns.")]
Header = Annotated[int | None, _option("LINE", "The line of the column names, or 0 for none, if it is not found.")]
Decimal = Annotated[str | None, _option("MARK", "The decimal mark, where the numbers leave it open.")]
Encoding = Annotated[str | None, _option("NAME", "The text encoding, where names come out garbled.")]
Sheet = Annotated[str | None, _option("NAME", "The sheet of a workbook.")]

Out = Annotated[Path | None, _option("DIR", "The result folder. Default: results/NAME.")]
Set = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key, such as split.folds=8 or nodes=50.")
]
Repeats = Annotated[int | None, _option("N", "How often the split is drawn.")]
Seed = Annotated[int | None, _option("N", "The seed of the splits and hidden layers. Default: 0.")]
Jobs = Annotated[int | None, _option("N", "Processes to use. Default: all cores.", min=1)]
Scheduler = Annotated[str | None, _option("ADDRESS", "Send the work to this Dask scheduler.")]
Printed = Annotated[str | None, _option("PERCENT", "As printed.")]
