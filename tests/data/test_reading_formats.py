"""Archives, JSON, workbooks, Parquet and tables in memory give the same rows; what is too large is refused."""

import bz2
import gzip
import io
import json
import lzma
import sys
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from camels.data.reading import limits, lines
from camels.data.reading.read import read
from camels.errors import InputError
from tests.data.reading_support import listed, saved, workbook, zipped

ROWS = [(1, 10, 3.5), (1, 20, 4.0), (2, 10, 1.0)]
AS_TEXT = [(str(user), str(item), rating) for user, item, rating in ROWS]
NAMES = ["user", "item", "rating"]
FRAME = pd.DataFrame(ROWS, columns=NAMES)
CSV = FRAME.to_csv(index=False).encode()
RECORDS = FRAME.to_dict("records")
FILES = {
    "gzip": gzip.compress(CSV),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(CSV),
    "zstd": pa.compress(CSV, "zstd", asbytes=True),
    "zip from a mac": zipped({"a/data.csv": CSV, "__MACOSX/a/._data.csv": "x", "a/README.txt": "x"}),
    "zip with side tables": zipped({"movies.csv": "a,b\n", "ratings.csv.gz": gzip.compress(CSV)}),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "json lines, types vary": '{"user":1,"item":10,"rating":3.5}\n\n{"item":"20","user":"1","rating":"4"}\n'
    '{"user":2.0,"item":10,"rating":1,"more":{"a":[1]}}',
    "json lines of lists": "\n".join(map(json.dumps, ROWS)),
    "json array": json.dumps(RECORDS),
    "json array, indented": json.dumps(RECORDS, indent=2),
    "json array, wrapped": json.dumps({"count": 3, "data": RECORDS}),
    "json array of lists": json.dumps([NAMES, *ROWS]),
    "workbook": workbook(data=[NAMES, *ROWS]),
    "workbook, no header": workbook(data=ROWS),
    "workbook among notes": workbook(
        notes=[["Made by", "us"], ["Year", 2024]],
        empty=[],
        data=[["Title"], [], *([None, *row] for row in [NAMES, *ROWS])],
    ),
    "zipped workbook": zipped({"book.xlsx": workbook(data=[NAMES, *ROWS])}),
}


def pipe(monkeypatch, content):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode() if isinstance(content, str) else content))
    )


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_format_is_known_by_its_content(tmp_path, monkeypatch, content):
    assert listed(read(saved(tmp_path, content, "download"))) == AS_TEXT
    pipe(monkeypatch, content)
    assert listed(read("-")) == AS_TEXT


def test_typed_files_keep_the_type_of_their_ids(tmp_path, monkeypatch):
    FRAME.to_feather(tmp_path / "a.arrow")
    FRAME[:2].to_parquet(tmp_path / "part-0.parquet")
    FRAME[2:].to_parquet(tmp_path / "part-1.parquet")
    pipe(monkeypatch, FRAME.to_parquet())
    for data in (saved(tmp_path, FRAME.to_parquet()), tmp_path / "a.arrow", tmp_path, "-"):
        assert listed(read(data)) == ROWS


@pytest.mark.parametrize(
    ("content", "cause", "columns"),
    [
        (zipped({"train.csv": CSV, "test.csv": "5,6,1"}), "'train.csv', 'test.csv'.*member=", "member=train.csv"),
        (workbook(old=[NAMES, (5, 6, 1)], new=[NAMES, *ROWS]), "'old', 'new'.*sheet=", "sheet=new"),
    ],
    ids=["zip", "workbook"],
)
def test_two_candidates_need_a_choice(tmp_path, content, cause, columns):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path, content))
    assert listed(read(saved(tmp_path, content), columns)) == AS_TEXT


@pytest.mark.parametrize("name", ["gzip", "bzip2", "xz", "zstd", "zip from a mac", "workbook", "json array", "parquet"])
def test_a_damaged_file_is_refused(tmp_path, name):
    content = FILES.get(name) or FRAME.to_parquet()
    with pytest.raises(InputError, match=r"damaged|not valid JSON"):
        read(saved(tmp_path, content[: len(content) * 2 // 3]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"user":1,"item":2}\n\n{"user":1,"item"\n', "line 3 is not valid JSON"),
        ('{"user":1,"item":2,"rating":3}\n\n{"user":1,"item":2,"rating":"x"}\n', "line 3: 'x'"),
        ('{"user":1,"item":2}\n' * 3000 + '{"user":1,"more":' + "[" * 200_000 + "\n", "nested too deeply"),
        (workbook(data=[["Title"], NAMES, (1, 2, 3), (1, 3, "x")]), "sheet 'data', row 4: 'x'"),
    ],
    ids=["broken line", "bad value", "deep", "bad cell"],
)
def test_a_fault_is_placed(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path, content))


def test_paths_that_are_no_file(tmp_path):
    for data, cause in [(tmp_path, "folder"), ("movielens-10k", "did you mean"), ("", "no such"), (7, "cannot read")]:
        with pytest.raises(InputError, match=cause):
            read(data)


TABLES = {
    "pandas": FRAME,
    "pandas, ids as index": FRAME.set_index(["user", "item"]),
    "pandas, no names": pd.DataFrame(ROWS),
    "pandas, categories": FRAME.astype({"user": "category", "item": pd.CategoricalDtype([30, 20, 10])}),
    "pandas, float ids": FRAME.astype(float),
    "pandas, nullable": FRAME.convert_dtypes(),
    "pandas, decimals": FRAME.assign(rating=[Decimal("3.5"), Decimal(4), Decimal(1)]),
    "pandas, a list beside": FRAME.assign(tags=[["a"], [], {"b": 1}]),
    "polars": pl.from_pandas(FRAME),
    "polars, lazy": pl.from_pandas(FRAME).lazy(),
    "arrow": pa.concat_tables([pa.table(FRAME[:1]), pa.table(FRAME[1:])]),
    "dictionary": FRAME.to_dict("list"),
    "numpy records": FRAME.to_records(index=False),
    "scipy": sparse.csr_array((FRAME.rating, (FRAME.user, FRAME.item))),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_tables_in_memory(table):
    rows = read(table)
    assert listed(rows) == ROWS
    assert (rows.users.dtype, rows.values.dtype, rows.item_labels.type) == (np.int32, np.float32, pa.int64())


def test_a_column_that_mixes_numbers_and_text_has_one_id_for_both():
    rows = read(pd.DataFrame({"user": [7, "7", 7.0, "007", None, np.nan], "item": list("abcdef")}))
    assert listed(rows) == [("7", "a"), ("7", "b"), ("7", "c"), ("007", "d")]
    assert rows.dropped == {"no user or item": 2}


def test_other_kinds_of_id():
    key = uuid.UUID(int=5)
    assert listed(read(pd.DataFrame({"user": [key], "item": [b"x"]}))) == [(str(key), "x")]
    frame = pl.DataFrame({"user": ["a", None], "item": pl.Series(["x", "y"], dtype=pl.Categorical)})
    assert listed(read(frame)) == [("a", "x")]


def test_the_callers_frame_is_left_alone():
    frame = FRAME.astype({"user": "int32", "rating": "float32"})
    rows = read(frame)
    rows.users[:], rows.values[:] = 0, 0
    assert frame.to_numpy().tolist() == [list(row) for row in ROWS]


@pytest.mark.parametrize("when", [date(1970, 1, 2), datetime(1970, 1, 2), datetime(1970, 1, 2, tzinfo=UTC)])
def test_typed_times(tmp_path, when):
    frame = pd.DataFrame({"user": [1, 1], "item": [2, 3], "when": [when, None]})
    np.testing.assert_array_equal(read(frame).times, [86_400, np.nan])
    if not getattr(when, "tzinfo", None):
        assert read(saved(tmp_path, workbook(data=[["user", "item", "date"], [1, 2, when]]))).times.tolist() == [86_400]


def test_a_dense_array_must_plainly_be_rows():
    pairs = np.column_stack([np.arange(30), np.arange(30) + 100, np.arange(30) % 5 + 1])
    assert listed(read(pairs)) == list(map(tuple, pairs.tolist()))
    with pytest.raises(InputError, match="list of rows or a matrix"):
        read(pairs % 5)
    assert listed(read(np.array(ROWS), "user,item,rating")) == ROWS


def test_a_pivoted_frame():
    assert listed(read(FRAME.pivot(index="user", columns="item", values="rating"), "shape=matrix")) == [
        (user, str(item), rating) for user, item, rating in ROWS
    ]


def test_a_line_past_the_limit(tmp_path):
    for start in (b"", CSV):
        with pytest.raises(InputError, match="longer than the limit"):
            read(saved(tmp_path, gzip.compress(start + b"x" * (limits.MAX_LINE_BYTES + 2 * lines.PIECE_BYTES), 1)))


@pytest.mark.parametrize(
    ("limit", "size", "pack", "cause"),
    [
        ("MAX_FILE_BYTES", 10_000, bytes, "the limit is"),
        ("MAX_FILE_BYTES", 10_000, gzip.compress, "the limit is"),
        ("FREE_EXPANSION_BYTES", 10_000, gzip.compress, "200 times"),
        ("FREE_EXPANSION_BYTES", 10_000, lambda content: zipped({"a.csv": content}), "200 times"),
        ("MAX_ROWS", 1000, bytes, "the limit is 1,000"),
        ("BYTES_PER_ROW", 10**12, bytes, "of memory"),
        ("MAX_COLUMNS", 2, bytes, "3 columns"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, limit, size, pack, cause):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path, pack(b"1,2,3\n" * 50_000)))


def test_too_many_rows_are_refused_from_the_start_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 6000)
    monkeypatch.setattr(limits, "MAX_ROWS", 40_000)
    with pytest.raises(InputError, match=r"about (49|50),\d+ rows"):
        read(saved(tmp_path, "1,2,3\n" * 50_000))


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    FRAME.set_index(["user", "item"]).to_excel(tmp_path / "merged.xlsx")
    assert listed(read(tmp_path / "merged.xlsx")) == AS_TEXT


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "user", "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="reaches cell XFD1048576"):
        read(tmp_path / "far.xlsx")
