import os

import pytest
from markdown_it import MarkdownIt

import camels
from camels.records import marks
from camels.records.record import record_path
from tests.records.support import GOOD, HONEST, commit, git, record, world, write

OLD, NEW = (f"records/{record_path(one)}" for one in (world(1)[0], record("new")))
MARK = f"records/{marks.mark_path(marks.REPRODUCED, record('new')['id'])}"


@pytest.fixture
def donation(clone):
    git(clone, "switch", "--create", "donation")
    write([record("new")], clone / "records")
    return clone


def put(path, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def link(clone):
    (clone / NEW).symlink_to((clone / NEW).rename(clone.parent / "outside.json"))


@pytest.mark.skipif(os.name == "nt", reason="needs links and file modes")
@pytest.mark.parametrize(
    ("misdeed", "file", "said"),
    [
        (lambda clone: put(clone / OLD), OLD, "edits"),
        (lambda clone: (clone / OLD).unlink(), OLD, "deletes"),
        (lambda clone: put(clone / "schema/record.schema.json", "{}"), "schema/record.schema.json", "edits"),
        (lambda clone: put(clone / ".github/workflows/x.yml"), ".github/workflows/x.yml", "nothing but records"),
        (lambda clone: put(clone / "records/.gitattributes"), "records/.gitattributes", "nothing but records"),
        (lambda clone: put(clone / MARK, 'algorithms = ["a"]'), MARK, "only maintainers"),
        (lambda clone: put(clone / NEW, " " * 1_000_001), NEW, "too large"),
        (lambda clone: (clone / NEW).chmod(0o755), NEW, "executable"),
        (lambda clone: write([record("new")], clone / "records/x"), NEW.replace("records", "records/x"), "belongs at"),
        (link, NEW, "symbolic link"),
    ],
)
def test_a_donation_only_adds_records(donation, misdeed, file, said):
    misdeed(donation)
    commit(donation)
    (problem,) = camels.verify(donation, base="main")["problems"]
    assert problem["file"] == file and said in problem["message"]


def test_what_main_gained_since_is_not_blamed_but_its_retractions_count(donation):
    commit(donation)
    git(donation, "switch", "main")
    write([record("meanwhile")], donation / "records")
    commit(donation)
    assert camels.verify(donation, base="main", head="donation") == {"ok": True, "checked": 1, "problems": []}
    marks.write_mark(donation / "records", marks.RETRACTED, record("new")["id"], {"reason": "forged"})
    commit(donation)
    assert "retracted" in camels.verify(donation, base="main", head="donation")["problems"][0]["message"]
    with pytest.raises(camels.InputError, match="not a commit"):
        camels.verify(donation, base="--output=x")


def test_the_summary_compares_scores_and_keeps_donors_text_as_text(donation, releases, tmp_path):
    camels.update(source=releases[1])
    name = "`` <img src=x> [a](b) | @everyone"
    write([record(0, HONEST | {GOOD: 0.5}, name=name)], donation / "records")
    put(donation / "`<b>.txt")
    commit(donation)
    camels.verify(donation, base="main", summary=tmp_path / "summary.md")
    text = (tmp_path / "summary.md").read_text()
    (row,) = (line for line in text.splitlines() if line.startswith(f"| {GOOD} | 0.5 |"))
    assert f"| {world(1)[0]['results'][0]['scores']['rmse']:.4g} |" in row
    assert "differs from earlier records" in row and "outside the interval" in row
    assert "1 (1 reproduced)" in text and "earlier records: none" in text
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert "<code>`` &lt;img src=x&gt; [a](b) | @everyone</code>" in page
    assert "<img" not in page and "<b>" not in page
