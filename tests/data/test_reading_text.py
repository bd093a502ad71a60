"""Text files as people save them give the clean file's rows, or a message that names the cause."""

import csv
import io
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camels.data.reading import ids, lines
from camels.data.reading.read import read, read_pairs
from camels.errors import InputError
from tests.data.reading_support import listed, saved
from tests.synthetic import ratings

CLEAN = [("1", "10", 3.5), ("1", "20", 4.0), ("2", "10", 1.0)]
BODY = "1,10,3.5\n1,20,4\n2,10,1\n"
HEADER = "user,item,rating\n"
SPELLINGS = {
    "clean": HEADER + BODY,
    "no header": BODY,
    "byte-order mark": "\ufeff" + HEADER + BODY,
    "byte-order mark, no header": "\ufeff" + BODY,
    "utf-16": (HEADER + BODY).encode("utf-16"),
    "windows line ends": (HEADER + BODY).replace("\n", "\r\n"),
    "old mac line ends": (HEADER + BODY).replace("\n", "\r"),
    "no last line end": HEADER + BODY.strip(),
    "tabs": BODY.replace(",", "\t"),
    "two tabs": BODY.replace(",", "\t\t"),
    "colons": BODY.replace(",", "::"),
    "pipes": (HEADER + BODY).replace(",", "|"),
    "aligned with spaces": "  1   10 3.5 \n  1   20   4\n  2\t10   1\n",
    "spaces and decimal commas": "1 10 3,5\n1 20 4,0\n2 10 1\n",
    "semicolons and decimal commas": "1;10;3,5\n1;20;4,0\n2;10;1,0\n",
    "quoted decimal commas": HEADER + '1,10,"3,5"\n1,20,4\n2,10,1\n',
    "all quoted": '"user","item","rating"\n"1","10","3.5"\n"1","20","4"\n"2","10","1"\n',
    "spaces before quotes": 'user, item, rating\n"1", "10", "3.5"\n"1", "20", "4"\n"2", "10", "1"\n',
    "spaces after commas": (HEADER + BODY).replace(",", ", "),
    "movielens names": "userId,movieId,rating\n" + BODY,
    "hyphenated names": "User-ID,ISBN,Book-Rating\n" + BODY,
    "recbole names": "user_id:token,item_id:token,rating:float\n" + BODY,
    "shop names": "Customer ID,SKU,Stars (1-5)\n" + BODY,
    "yelp names": "user_id,business_id,stars\n" + BODY,
    "german names": "Kundennummer,Artikel,Bewertung\n" + BODY,
    "one unknown id": "user,podcast_id,rating\n" + BODY,
    "other order": "rating,item,user\n3.5,10,1\n4,20,1\n1,10,2\n",
    "row numbers": ",user,item,rating\n0,1,10,3.5\n1,1,20,4\n2,2,10,1\n",
    "ids beside names": "user_name,user_id,title,movie_id,rating\na,1,x,10,3.5\na,1,y,20,4\nb,2,x,10,1\n",
    "a review over two lines": 'user,item,rating,review\n1,10,3.5,"so,\nso"\n1,20,4,5" disk\n2,10,1,"a ""b"""\n',
    "latin-1 in an unused column": b"user,item,rating,review\n1,10,3.5,caf\xe9\n1,20,4,\n2,10,1,\n",
    "title": "Ratings of March,,\n,,\n" + HEADER + BODY,
    "title, no header": "Ratings of March\n\n" + BODY,
    "comments": "% bip weighted\n% 3 2 2\n" + BODY.replace(",", " "),
    "commented header": "# user item rating\n" + BODY.replace(",", " "),
    "separator line": "sep=;\n" + (HEADER + BODY).replace(",", ";"),
    "empty rows": HEADER + "1,10,3.5\n\n   \n1,20,4\n,,\n2,10,1\n\n\n",
    "separator ends every row": HEADER + BODY.replace("\n", ",\n"),
    "separator ends the header": "user,item,rating,\n" + BODY,
    "files joined": HEADER + "1,10,3.5\n" + HEADER + "1,20,4\n2,10,1\n",
    "markdown": "```\n| user | item | rating |\n|---|---|---|\n| 1 | 10 | 3.5 |\n| 1 | 20 | 4 |\n| 2 | 10 | 1 |\n```\n",
    "psql": " user | item | rating\n------+------+-------\n 1 | 10 | 3.5\n 1 | 20 | 4\n 2 | 10 | 1\n(3 rows)\n",
    "a flag after the rating": "1,10,3.5,0\n1,20,4,1\n2,10,1,0\n",
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_rows(tmp_path, content):
    rows = read(saved(tmp_path, content))
    assert listed(rows) == CLEAN
    assert (rows.rows_read, rows.times) == (3, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        (HEADER, "no rows"),
        ("user\n1\n2\n", "one column"),
        (HEADER + "1,10,3\n\n1,20,4,5\n2,10,1\n", "line 4 has 4 fields where 3"),
        (HEADER + "1,10,3\n1,20,4\n2,1", "line 4 has 2 fields"),
        (HEADER + "1,10,3,5\n1,20,4,5\n", "line 2 has 4 fields"),
        ("1;10;3\n" + BODY, "line 1 has 1 fields"),
        ("Title\n" + HEADER + "1,10,3\n,,\n1,20,good\n", "line 5: 'good' in 'rating' is not a number"),
        (HEADER + "1,10,3\n1,20,inf\n", "line 3: 'inf'"),
        (HEADER + "1,10,3\n1,20,1e99\n", "line 3"),
        (HEADER + '1,10,3\n1,"20,4\n2,10,1\n', "line 3 opens a quote"),
        ('user,item,title\n1,1,x\n1,2,"Weird\n2,1,y\n2,2,the "best\n', "line 3 opens a quote.*quotes=text"),
        (HEADER.encode() + b"1,a,3\n1,caf\xe9,3\n", "line 3 is not UTF-8.*encoding="),
        ("user,item,vote\n1,2,up\n1,3,down\n", "line 2: 'up'"),
        ("who,what,rating\n" + BODY, "'who', 'what'.*user=NAME,item=NAME"),
        ("user,price,rating\n" + BODY, "item=NAME"),
        ("user,track_id,artist_id\n1,2,3\n", "'track_id', 'artist_id' could each be the item.*item=track_id"),
        ("user,item,price,age\n1,2,3,4\n", "could each be the value.*value=-"),
        ("1,1,7,1,5,2000-07-12\n2,1,7,2,4,2000-07-13\n", "which of its 6 columns.*--columns"),
        ("user;item;plays\n1;2;1.234\n", "line 2: '1.234'.*decimal=comma"),
        ('user,item,plays\n1,2,"1,234"\n', "'1,234'.*decimal=comma"),
        ("user,item,date\n1,2,01/01/2024\n1,3,01/02/2024\n", "line 3: '01/02/2024'.*dates=dmy"),
        ("user,item,date\n1,2,13/01/2024\n1,3,01/13/2024\n", "line 3.*time=-"),
        ("user,item,date\n1,2,2024-02-28\n1,3,2024-02-30\n", "line 3: '2024-02-30'"),
        ("<!DOCTYPE html><p>Sign in, please, now", "web page"),
        (b"\x89PNG" + bytes(range(256)) * 4, "not a table"),
    ],
)
def test_what_cannot_be_read_is_named_in_one_line(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(saved(tmp_path, content))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("10,1,3.5\n20,1,4\n10,2,1\n", "item,user,rating"),
        ("10,1,9,3.5\n20,1,9,4\n10,2,9,1\n", ["item", "user", "-", "rating"]),
        ("10,1,9,3.5\n20,1,9,4\n10,2,9,1\n", "user=2, item=1, rating=4"),
        ("who,what,how\n" + BODY, "user,item,rating"),
        ("who,what,how\n" + BODY, {"user": "Who", "item": "what", "rating": "how"}),
        ('"a,b",item,rating\n' + BODY, '"user=a,b"'),
        ("1,2,3\n" + BODY, "header=yes,user,item,rating"),
        ("1,2,3\n4,5\n" + BODY, "skip=2"),
        (BODY.replace(",", "~"), "separator=~"),
        ((HEADER + BODY).encode("cp037"), "encoding=cp037"),
        ("1.0,1e1,3.5\n1,20,4\n2,10,1\n", "ids=numbers"),
        (BODY + "2,20,0\n3,30,0\n", "unrated=0"),
        ("who,10,20\n1,3.5,4\n2,1,\n", "shape=matrix"),
    ],
)
def test_the_option_settles_it(tmp_path, content, columns):
    rows = read(saved(tmp_path, content), columns)
    assert listed(rows) == CLEAN
    assert (len(rows.user_labels), len(rows.item_labels)) == (2, 2)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("customer,sku", "does not know 'customer'"),
        ("user,rating", "both user and item"),
        ("user,item,rating,count", "more than one value"),
        ("user,item,rating,time", "column 4, but there are 3"),
        ("user=item,item=item", "two roles"),
        ("user=nobody", "no column is named 'nobody'; its columns are 'user'"),
        ("dates=soon", "dmy or mdy"),
        ("encoding=klingon", "name of an encoding"),
        ("skip=many", "a number"),
        ("layout=nowhere", "a data set's name"),
    ],
)
def test_a_wrong_option_is_explained(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path, HEADER + BODY), columns)


@pytest.mark.parametrize(
    ("name", "kind"), [("stars", "rating"), ("play_count", "count"), ("value", "unnamed"), ("amount", "other")]
)
def test_the_header_says_what_the_values_are(tmp_path, name, kind):
    assert read(saved(tmp_path, f"user,item,{name}\n" + BODY)).value_kind == kind


def test_the_summary_shows_what_was_taken_as_what(tmp_path):
    rows = read(saved(tmp_path, "1,10,1600000000,3\n"))
    assert rows.columns == {"user": "column 1", "item": "column 2", "value": "column 4", "time": "column 3"}


def test_a_column_named_time_may_hold_something_else(tmp_path):
    assert read(saved(tmp_path, "userid,itemid,rating,Time\n1,a,2,NA\n1,b,3,Weekend\n")).times is None


def test_rows_without_an_id_are_counted_and_empty_values_are_nan(tmp_path):
    rows = read(saved(tmp_path, HEADER + "1,10,\n,20,4\n2, ,1\n2,30,n/a\n3,30,-10\nTotal,,many\n"))
    assert listed(rows) == [("1", "10", None), ("2", "30", None), ("3", "30", -10.0)]
    assert rows.dropped == {"no user or item": 3}
    assert rows.item_labels.to_pylist() == ["10", "30"]


def test_na_is_a_gap_among_numbers_and_a_name_among_names(tmp_path):
    rows = read(saved(tmp_path, "user,item\n1,NA\n2,DE\n3,FR\n4,IT\nNA,DE\n"))
    assert listed(rows) == [("1", "NA"), ("2", "DE"), ("3", "FR"), ("4", "IT")]


def test_one_name_stored_in_two_ways_is_one_id(tmp_path):
    rows = read(saved(tmp_path, "user,item\nZoé B,a\nZoe\u0301 B,b\n Zoé\u00a0B,c\nzoé b,d\n"))
    assert rows.user_labels.to_pylist() == ["Zoé B", "zoé b"]


@pytest.mark.parametrize("late", ["007", "0x7", "+7", "7.0", "seven", str(2**40), str(2**64 - 1), "9" * 30, "-7"])
def test_an_odd_id_far_down_stays_as_given(tmp_path, monkeypatch, late):
    monkeypatch.setattr(lines, "PIECE_BYTES", 8000)
    rows = read(saved(tmp_path, "user,item\n" + "7,1\n" * 5000 + f"{late},1\n" + "7,1\n" * 5000))
    assert rows.user_labels.to_pylist() == ["7", late]
    assert np.flatnonzero(rows.users).tolist() == [5000]


def test_a_fault_far_down_is_named_by_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 1000)
    with pytest.raises(InputError, match="line 1502: 'x'"):
        read(saved(tmp_path, "user,item,rating,text\n" + '1,2,3,"a\nb"\n\n' * 500 + "1,2,x,c\n"))


@pytest.mark.parametrize(
    ("cells", "columns", "expected"),
    [
        (["1.234", "2,5"], None, [1234, 2.5]),
        (["1.234", "2.5"], None, [1.234, 2.5]),
        (["1,234", "1,234.5"], None, [1234, 1234.5]),
        (["1 234", "1'234", "\u22122", "\uff13", "TRUE"], None, [1234, 1234, -2, 3, 1]),
        (["1.234"], "decimal=comma", [1234]),
        (["1,234"], "decimal=comma", [1.234]),
        (["1,234", "2.5"], "rating=plays", [1.234, 2.5]),
    ],
)
def test_the_whole_column_decides_the_decimal_mark(tmp_path, monkeypatch, cells, columns, expected):
    monkeypatch.setattr(lines, "PIECE_BYTES", 8)
    rows = read(saved(tmp_path, "user;item;plays\n" + "".join(f"1;2;{cell}\n" for cell in cells)), columns)
    assert rows.values.tolist() == np.float32(expected).tolist()


MIDNIGHT, MORNING = 1706659200, 1706693400  # 31 January 2024, at 0:00 and 9:30 UTC


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        *((str(MORNING) + "0" * zeros, MORNING) for zeros in (0, 3, 6, 9)),
        *(
            (cell, MIDNIGHT)
            for cell in ("2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31 Jan 2024", "31-Jan-24")
        ),
        *((cell, MIDNIGHT) for cell in ("January 31st, 2024", "01 31, 2024", "2024年1月31日", "20240131", "45322")),
        *((cell, MORNING) for cell in ("2024-01-31 09:30:00", "2024-01-31T15:00:00+05:30", "2024-01-31 09:30:00 UTC")),
        *((cell, MORNING) for cell in ("1/31/2024 9:30 AM", "31/01/2024 09:30", "20240131093000", "20240131T093000Z")),
        ("Wed, 31 Jan 2024 10:30:00 +0100", MORNING),
        ("Wed Jan 31 09:30:00 +0000 2024", MORNING),
        ("Jan 31, 2024 12:00:00.5 am", MIDNIGHT + 0.5),
        ("1706693400,5", MORNING + 0.5),
    ],
)
@pytest.mark.parametrize("header", ["user\titem\tdate\n", "user\titem\trating_date\n"])
def test_times_in_their_usual_spellings(tmp_path, header, cell, seconds):
    if cell.isdigit() and len(cell) < 9:
        header = "user\titem\tdate\n"  # only a sure name makes a small number a time
    rows = read(saved(tmp_path, f"{header}1\t2\t{cell}\n1\t3\t\n"))
    np.testing.assert_array_equal(rows.times, [seconds, np.nan])


@pytest.mark.parametrize(
    ("last", "columns", "day"), [("13/01", None, 31), ("01/13", None, 1), ("01/01", "dates=dmy", 31)]
)
def test_one_late_date_decides_the_order_of_all(tmp_path, monkeypatch, last, columns, day):
    monkeypatch.setattr(lines, "PIECE_BYTES", 100)
    rows = read(saved(tmp_path, "user,item,date\n" + "1,2,01/02/1970\n" * 50 + f"1,2,{last}/1970\n"), columns)
    assert set(rows.times[:-1]) == {day * 86_400}


labels = st.one_of(
    st.integers(0, 2**33).map(str), st.text('0a7é中"\n,;| ', min_size=1, max_size=6).map(str.strip).filter(bool)
)


@given(
    st.lists(st.tuples(labels, labels, st.integers(-40, 40).map(lambda n: n / 4)), min_size=1, max_size=30),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(40, 300),
)
def test_whatever_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, separator, quoting, piece_bytes):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("user", "item", "rating"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "PIECE_BYTES", piece_bytes)
        patch.setattr(ids, "WAITING_BYTES", 0)
        assert listed(read(saved(tmp_path_factory.mktemp("csv"), text.getvalue()))) == rows


@given(
    st.lists(st.sampled_from([*'12,,;\t \n\n\r"x#{}[]:.-\0é', "user", "item", "1/2/2024"]), max_size=40).map("".join)
)
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        rows = read(saved(tmp_path_factory.mktemp("noise"), text))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert set(rows.users.tolist()) == set(range(len(rows.user_labels)))


def test_pairs_keep_their_order_and_ignore_other_columns(tmp_path):
    pairs = read_pairs(saved(tmp_path, "item,user,rating\nb,2,?!\na,1,?!\nb,2,?!\n"))
    assert listed(pairs) == [("2", "b"), ("1", "a"), ("2", "b")]


def test_plain_files_load_no_heavy_library(tmp_path):
    frame = ratings()
    frame.to_csv(tmp_path / "plain.csv", index=False)
    frame.to_parquet(tmp_path / "plain.parquet")
    frame = frame.assign(user="u" + frame.user.astype(str), timestamp=frame.timestamp.astype("datetime64[s]"))
    frame.to_csv(tmp_path / "text.tsv", sep="\t", index=False)
    frame.to_parquet(tmp_path / "text.parquet")
    script = """
import sys
from camels.data.reading.read import read
read("plain.csv"), read("plain.parquet")
assert "pyarrow.compute" not in sys.modules
read("text.tsv"), read("text.parquet"), read("-")
assert not {"pandas", "scipy", "httpx", "pyarrow.dataset"} & set(sys.modules)
"""
    piped = b"user;item;rating;date\n1;a;3,5;31.01.2024\n;a;;\n2;b;;\n"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, input=piped, check=True)
