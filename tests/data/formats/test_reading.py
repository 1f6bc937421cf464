import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pdx.data import DataSpec, Feature, limits, load
from pdx.errors import InputError

X = [[1.5, 20], [-0.25, np.nan], [3e-7, 7]]
FRAME = pd.DataFrame({"a": [1.5, -0.25, 3e-7], "b": [20, None, 7], "y": [0, 1, 1]})
PLAIN = "a,b,y\n1.5,20,0\n-0.25,,1\n3e-7,7,1\n"
COPIES = {
    "semicolons": "a;b;y\r\n1,5;20;0\r\n-0,25;?;1\r\n3,0E-07;7;1",
    "quoted commas": 'a,b,y\n"1,5",20,0\n"-0,25",NA,1\n3e-7,7,1\n',
    "aligned": '  "a"   "b" y\n  1.5   20  0\n-0.25   NA  1\n 3e-7    7  1\n',
    "padded": 'a , "b", Y\n1.5 , "20", 0\n−0.25, ? , 1.0\n   \n+3e-7, 7, 1\n',
    "titles": "My study\n\nExported,2024\nVoice,,\na,b,y\n\n1.5,20,0\n,,\n-0.25,,1\n3e-7,7,1\n\n",
    "empty columns": ",a,b,y,\n,1.5,20,0,\n,-0.25,,1,\n,3e-7,7,1,\n",
    "trailing separators": "a,b,y\n1.5,20,0,\n-0.25,,1,\n3e-7,7,1,\n",
    "old mac": PLAIN.replace("\n", "\r"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "arff": "% c\n@RELATION r\n@attribute 'a' real\n@attribute b real\n@attribute y {0,1}\n@data\n"
    "1.5,20,'0'\n% c\n-0.25,?,'1'\n3e-7,7,'1'\n",
}


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SHEET = [["My study"], [], ["a", "b", "y"], [1.5, 20, 0], [-0.25, None, 1], [3e-7, "7", 1]]
COPIES |= {"xlsx": workbook(data=SHEET), "parquet": FRAME.to_parquet()}


@pytest.mark.parametrize("copy", COPIES)
def test_every_copy_gives_the_same_dataset(as_in_file, table, copy):
    data = load(table(COPIES[copy]))
    assert_array_equal(as_in_file(data)[0], X)
    assert as_in_file(data)[1] == [0, 1, 1]
    assert data.features == (Feature("a"), Feature("b"))
    assert data.sha256 == load(table(PLAIN)).sha256


def test_a_frame_equals_its_file_and_a_named_index_is_a_column(as_in_file, table):
    assert load(DataSpec(path="frame", label="y", subject="none"), frame=FRAME).sha256 == load(table(PLAIN)).sha256
    frame = FRAME.assign(who=["07", "8", "07"], smoker=[True, False, None]).set_index("who")
    data = load(DataSpec(path="frame", label="y", subject="who"), frame=frame)
    assert data.subjects == ("07", "8")
    assert_array_equal(as_in_file(data)[0][:, 2], [1, 0, np.nan])


@pytest.mark.parametrize(
    ("name", "encoding", "told"), [("Durée µs", "cp1252", None), ("é −", "utf-8", None), ("тон", "cp1251", "cp1251")]
)
def test_encodings(table, name, encoding, told):
    assert load(table(PLAIN.replace("b", name).encode(encoding), encoding=told)).features[-1].name == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("name", ["Δf", "≥2", "性别"])
def test_unicode_is_never_taken_for_a_code_page(table, name, encoding):
    assert load(table(PLAIN.replace("b", name).encode(encoding))).features[-1].name == name


@pytest.mark.parametrize("told", ["utf-8", "ascii"])
def test_a_named_encoding_is_obeyed_strictly(table, told):
    content = "a,y\n1,нет\n2,да\n".encode("cp1251")
    with pytest.raises(InputError, match=rf"table\.csv, line 2: this is not {told} text.*--encoding"):
        load(table(content, encoding=told))


def test_a_byte_order_mark_is_no_part_of_a_name(table):
    assert load(table(PLAIN.encode("utf-8-sig"), encoding="utf-8")).features[0].name == "a"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_empty_file_in_any_encoding(table, encoding):
    with pytest.raises(InputError, match="the file is empty"):
        load(table("".encode(encoding)))


def test_without_a_header_columns_go_by_number(as_in_file, table):
    data = load(table(PLAIN.removeprefix("a,b,y\n"), label="3"))
    assert_array_equal(as_in_file(data)[0], X)
    assert [data.features[position].name for position in data.file_order] == ["column 1", "column 2"]


def test_a_header_of_numbers(table):
    rows = "\n1.5,2.5,9,0\n2.5,1.5,8,1\n"
    assert len(load(table("400,410,420,y" + rows)).target.values) == 2
    assert len(load(table("0,1,2,3" + rows, label=4)).target.values) == 2
    assert len(load(table("400,410,420,1" + rows, label=4)).target.values) == 3
    assert len(load(table("400,410,420,1" + rows, label=4, header=1)).target.values) == 2


def test_r_row_names_are_no_feature(as_in_file, table):
    data = load(table('"a" "y"\n' + "".join(f'"{i + 1}" {i % 3}.5 {i % 2}\n' for i in range(6))))
    assert as_in_file(data)[0].ravel().tolist() == [0.5, 1.5, 2.5] * 2


def test_letter_case_and_spacing_are_ignored(as_in_file, table):
    data = load(table("smoker,y\nYes,0\n no,1\nYES ,1\n?,0\n"))
    assert data.features == (Feature("smoker", ("no", "yes")),)
    assert_array_equal(as_in_file(data)[0].ravel(), [1, 0, 1, np.nan])


def test_ids_stay_as_written(table):
    assert load(table("id,a,y\n007,1,0\n8,2,1\n", subject="ID")).subjects == ("007", "8")
    assert load(table("id,a,y\n1.1,1,0\n1.10,2,1\n", subject=1)).subjects == ("1.1", "1.10")


def test_the_decimal_option_settles_ambiguous_numbers(as_in_file, table):
    text = "a;y\n1,234;0\n5,678;1\n"
    with pytest.raises(InputError, match=r"line 2: '1,234' may have decimals or thousands.*--decimal"):
        load(table(text))
    assert as_in_file(load(table(text, decimal=",")))[0].ravel().tolist() == [1.234, 5.678]
    assert as_in_file(load(table(text, decimal=".")))[0].ravel().tolist() == [1234, 5678]
    assert as_in_file(load(table("a;y\n1.234,5;0\n2.000;1\n")))[0].ravel().tolist() == [1234.5, 2000]


def test_the_decimal_option_leaves_a_workbook_s_numbers_alone(as_in_file, table):
    book = workbook(data=[["a", "y"], [1.234, 0], ["2,5", 1]])
    assert as_in_file(load(table(book, decimal=",")))[0].ravel().tolist() == [1.234, 2.5]


def test_sheets(as_in_file, table):
    book = workbook(old=[["a", "y"], [1, 0], [2, 1]], new=SHEET)
    with pytest.raises(InputError, match=r"\(old, new\). Add --sheet"):
        load(table(book))
    assert_array_equal(as_in_file(load(table(book, sheet="NEW")))[0], X)


BAD = {
    "the file is empty": "\n \n",
    "no rows of data": "a,b,y\n",
    "line 5: expected 3 cells but found 2. The file seems cut off": PLAIN + "1.5,2",
    "line 3: expected 3 cells but found 4": PLAIN.replace(",,", ",,,"),
    "line 2: expected 3 cells but found 2": PLAIN.replace("20,", ""),
    "line 3: a quote is never closed": 'a,y,note\n1,0,x\n2,1,"x\n3,1,z\n',
    "not a table": bytes(range(256)),
    "line 5: a merge-conflict marker": PLAIN + "<<<<<<< HEAD\n1,2,0\n=======\n",
    "workbook is cut off": COPIES["xlsx"][:-200],
    "Parquet file is cut off": COPIES["parquet"][:-200],
    "lacks its @attribute or @data": "@relation r\n@attribute a real\n",
    "line 6, column 'b': 'seven' is not a number": PLAIN + "\n2.5,seven,0\n",
    "line 2, column 'a': '1.500.2' is not a number": "a,y\n1.500.2,0\n2.300.1,1\n0.5,1\n",
    "line 5, column 'b': '1,000' is not a number.*--decimal": PLAIN + '2.5,"1,000",0\n',
    "row 7, column 'a': 'x' is not a number": workbook(data=[*SHEET, ["x", 1, 1]]),
    "line 3, column 'a': -inf is infinite": PLAIN.replace("-0.25", "-inf"),
    "line 2, column 'a': 1e.200 is infinite or beyond": PLAIN.replace("1.5", "1e200"),
    "unknown column 'y'": PLAIN.replace("y", "z"),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_gets_a_message_with_its_name(table, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        load(table(BAD[message]))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv: (No such file|File not found|The system cannot find)"):
        load(DataSpec(path=str(tmp_path / "nothing.csv")))
    with pytest.raises(InputError, match="is a folder"):
        load(DataSpec(path=str(tmp_path)))


@pytest.mark.parametrize(
    ("limit", "copy"),
    [
        ("MAX_BYTES", "old mac"),
        ("MAX_ROWS", "old mac"),
        ("MAX_COLUMNS", "old mac"),
        ("MAX_CELLS", "parquet"),
        ("MAX_WORKBOOK_CELLS", "xlsx"),
        ("MAX_UNPACKED_WORKBOOK_BYTES", "xlsx"),
    ],
)
def test_limits(table, monkeypatch, limit, copy):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="past the limit of 2"):
        load(table(COPIES[copy]))


def test_reading_a_csv_file_imports_no_heavy_library():
    code = (
        "import sys, pdx.data as data;"
        "data.load(data.DataSpec(path='oxford'));"
        "assert not {'pandas', 'scipy', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_hash_of_the_shipped_table_is_the_one_in_stored_results():
    assert load(DataSpec(path="oxford")).sha256 == "fa4bf1da438b3f7e4445131b0e9dbb193e661a3359ddfd37a99455b73a332728"
