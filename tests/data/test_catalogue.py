"""Each publisher's layout, on generated files served from this machine."""

import gzip
import hashlib
import re
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from camels.data import catalogue
from camels.data.download import cache_path
from camels.data.reading.read import read
from camels.errors import CamelsError, InputError
from tests.data.reading_support import listed, saved, workbook, zipped

FILMS = [("1", "10", 3.0), ("2", "10", 5.0)]
REVIEWS = [("A1B2C3D4E5F6G", "0123456789", 5.0), ("A2B2C3D4E5F6G", "B00005N7P0", 1.0)]
JOKES = [("1", "1", 0.0), ("1", "3", -9.5), ("2", "2", 7.25)]
COLONS = "1::10::3::978300760\n2::10::5::978300761\n"
COMMAS = "userId,movieId,rating,timestamp\r\n" + COLONS.replace("::", ",")
SHEET = workbook(data=[[2, 0, 99, -9.5], [1, 99, 7.25, None], [0, 99, 99, 99]])


def reviews(line):
    return "".join(line.format(*review) for review in REVIEWS).encode()


PUBLISHED = {
    "movielens-100k": (zipped({"ml-100k/u.data": COLONS.replace("::", "\t"), "ml-100k/u1.base": "9\t9\t1\t1"}), FILMS),
    "movielens-1m": (zipped({"ml-1m/movies.dat": b"1::Caf\xe9::x", "ml-1m/ratings.dat": COLONS}), FILMS),
    "movielens-10m": (zipped({"ml-10M100K/ratings.dat": COLONS, "ml-10M100K/split_ratings.sh": "#"}), FILMS),
    "movielens-32m": (zipped({"ml-32m/ratings.csv": COMMAS, "ml-32m/tags.csv": COMMAS}), FILMS),
    "amazon-2014-books": (reviews("{0},{1},{2},1400000000\n"), REVIEWS),
    "amazon-2018-books": (reviews("{1},{0},{2},1400000000\n"), REVIEWS),
    "amazon-2023-books": (
        gzip.compress(b"user_id,parent_asin,rating,timestamp\n" + reviews("{0},{1},{2},1400000000000\n")),
        REVIEWS,
    ),
    "book-crossing": (
        zipped(
            {
                "BX-Book-Ratings.csv": b'"User-ID";"ISBN";"Book-Rating"\r\n"1";"034545104X";"0"\r\n'
                b'"1";"\\"0432534220\\"";"7"\r\n"2";"0\xe9";"10"\r\n',
                "BX-Users.csv": "x",
            }
        ),
        [("1", "\\0432534220\\", 7.0), ("2", "0é", 10.0)],
    ),
    "eachmovie": (
        gzip.compress(
            b"   1.0000000e+01   1.0000000e+00   3.0000000e+00\n   1.0000000e+01   2.0000000e+00   5.0000000e+00\n"
        ),
        FILMS,
    ),
    "jester-2": (
        zipped({"jester_ratings.dat": "1\t\t1\t\t0.000\n1\t\t3\t\t-9.500\n2\t\t2\t\t7.250\n", "jester_items.dat": "x"}),
        JOKES,
    ),
    "jester-3": (zipped({"FINAL jester 2006-15.xls": SHEET}), JOKES),
    "jester-4": (zipped({"[final] April 2015 to Nov 30 2019 - Transformed Jester Data - .xlsx": SHEET}), JOKES),
}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", len(content or b"") + self.server.missing_bytes)
        if self.path.endswith(".gz"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(monkeypatch):
    """A server in place of every publisher, so that no test can reach a real one."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    server.files, server.requests, server.missing_bytes = {}, [], 0
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    entries, base = catalogue.entries(), f"http://127.0.0.1:{server.server_port}/"
    for name, entry in entries.items():
        files = tuple(file._replace(url=base + file.name) for file in entry.files)
        monkeypatch.setitem(entries, name, entry._replace(files=files))

    def publish(name, *contents):
        pairs = list(zip(entries[name].files, contents, strict=True))
        server.files |= {f"/{file.name}": content for file, content in pairs}
        files = (file._replace(sha256=file.sha256 and hashlib.sha256(data).hexdigest()) for file, data in pairs)
        entries[name] = entries[name]._replace(files=tuple(files), offline=False)
        return entries[name]

    server.publish = publish
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_the_catalogue_is_whole():
    entries = catalogue.entries()
    editions = Counter(name[:11] if name.startswith("amazon") else entry.family for name, entry in entries.items())
    assert editions == {
        **{"movielens": 7, "book-crossing": 1, "eachmovie": 1, "jester": 4},
        **{"amazon-2014": 24, "amazon-2018": 29, "amazon-2023": 34},
    }
    files = [file for entry in entries.values() for file in entry.files]
    sums = [file.sha256 for file in files if file.sha256]
    assert len(set(sums)) == len(sums) and all(re.fullmatch("[0-9a-f]{64}", digits) for digits in sums)
    assert all(file.sha256 or file.name.endswith((".zip", ".gz")) for file in files)  # so each can be checked
    assert all(catalogue.layout(name) and catalogue.find(name) == entry for name, entry in entries.items())
    assert {entries[name].layout for name in PUBLISHED} == {entry.layout for entry in entries.values()}


def test_only_a_publishers_whole_file_has_a_name():
    assert catalogue.find("ML-100K").name == "movielens-100k"
    assert catalogue.find("movielens-latest-small").name == "movielens-latest-small-2018"
    assert not any(map(catalogue.find, ["jester-1-part-1", "amazon-2014-baby-subset", "movielens-1m-near-copy"]))


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_name_is_downloaded_once(publisher, name):
    content, rows = PUBLISHED[name]
    publisher.publish(name, content)
    assert listed(read(name)) == listed(read(name)) == listed(read(name, download=False)) == rows
    assert read(name).value_kind == "rating"
    assert len(publisher.requests) == 1


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_file_downloaded_by_hand_needs_no_option(tmp_path, name):
    content, rows = PUBLISHED[name]
    assert listed(read(saved(tmp_path, content, catalogue.find(name).files[0].name))) == rows
    assert listed(read(saved(tmp_path, content, "renamed"), f"layout={name}")) == rows


def test_item_first_is_not_assumed_from_a_common_file_name(tmp_path):
    assert listed(read(saved(tmp_path, "1,10,3\n2,10,5\n", "Books.csv"))) == FILMS
    amazon = saved(tmp_path, PUBLISHED["amazon-2018-books"][0])
    assert listed(read(amazon, "time=-")) == REVIEWS
    assert listed(read(amazon, "layout=none"))[0][0] == REVIEWS[0][1]


def test_zero_means_unrated_in_any_copy_of_book_crossing(tmp_path):
    rows = read(saved(tmp_path, "User-ID;ISBN;Rating\n1;10;3\n1;20;0\n2;10;5\n", "Ratings.csv"))
    assert (listed(rows), rows.dropped) == (FILMS, {"0 means unrated": 1})


def test_jester_saved_as_text_is_known_by_its_counts(tmp_path):
    rows = read(saved(tmp_path, "2,0,99,-9.5" + ",99" * 97 + "\n1,99,7.25" + ",99" * 98 + "\n"))
    assert listed(rows) == JOKES


def test_the_parts_of_jester_1_hold_different_users(publisher):
    publisher.publish("jester-1", *(zipped({f"jester-data-{part}.xls": SHEET}) for part in (1, 2, 3)))
    rows = read("jester-1")
    assert (len(rows.users), len(rows.user_labels), len(rows.item_labels)) == (9, 6, 3)


def test_milliseconds_become_seconds(publisher):
    publisher.publish("amazon-2023-books", PUBLISHED["amazon-2023-books"][0])
    assert read("amazon-2023-books").times.tolist() == [1.4e9, 1.4e9]


def test_offline_use_says_how_to_get_the_file(publisher):
    for name, download in (("movielens-100k", False), ("eachmovie", True)):
        entry = catalogue.find(name)
        with pytest.raises(InputError, match="is not downloaded") as caught:
            read(name, download=download)
        assert str(cache_path(entry, entry.files[0])) in str(caught.value)
    path = cache_path(entry, entry.files[0])
    path.parent.mkdir(parents=True)
    path.write_bytes(PUBLISHED["eachmovie"][0])
    assert listed(read("eachmovie")) == FILMS
    assert not publisher.requests


def test_a_file_wins_over_a_name(publisher, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, COMMAS, "jester-2")
    assert listed(read("jester-2")) == FILMS


@pytest.mark.parametrize("name", ["movielens-1m", "movielens-32m"])
@pytest.mark.parametrize("fault", ["gone", "another file", "cut short"])
def test_a_failed_download_leaves_nothing(publisher, home, name, fault):
    file = publisher.publish(name, PUBLISHED[name][0]).files[0]
    if fault == "cut short":
        publisher.missing_bytes = 5
    else:
        publisher.files[f"/{file.name}"] = None if fault == "gone" else b"<html>Sign in</html>"
    with pytest.raises(CamelsError, match="by hand"):
        read(name)
    assert not [path for path in home.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["movielens-1m", "movielens-32m"])
def test_a_damaged_cache_is_fetched_again(publisher, name):
    entry = publisher.publish(name, PUBLISHED[name][0])
    read(name)
    cache_path(entry, entry.files[0]).write_bytes(PUBLISHED[name][0][:-30])
    with pytest.raises(InputError, match="damaged"):
        read(name, download=False)
    assert listed(read(name)) == FILMS


def test_a_home_that_cannot_be_written(publisher, tmp_path, monkeypatch):
    publisher.publish("movielens-1m", PUBLISHED["movielens-1m"][0])
    monkeypatch.setenv("CAMELS_HOME", str(saved(tmp_path, "a file, not a folder")))
    with pytest.raises(CamelsError, match="set CAMELS_HOME"):
        read("movielens-1m")
