"""The generator's rules, without MkDocs or a browser."""

import errno
import html
import re
import socket

import markdown
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import camels
from camels.cli.app import run
from camels.protocol.definition import Protocol
from camels.publishing.site import build
from camels.publishing.site.board import boards_of, slugs
from camels.publishing.site.output import deliver
from camels.publishing.site.standings import Standings, charged_costs
from camels.publishing.site.text import escape, visible
from camels.records.merge import build_tables
from camels.records.store import Donation, read_donations
from camels.selection.release import open_release
from tests.site.made_up import record, result

MARKUP = st.lists(st.sampled_from([*"<>&\"'`*_[](){}|\\#!:=-+.1 \n\x02é", "&lt;", "<b>", "```"])).map("".join)
OUTCOMES = st.sampled_from([0.8, 0.9, 1.0, 1.3, "timeout", "crash"])


def table_of(*rows):
    """Each row has the outcomes of the algorithms a0, a1...; None is not run."""
    runs = ([result(f"a{at}", end, 1 + at) for at, end in enumerate(row) if end is not None] for row in rows)
    table = build_tables(Donation(record(key, results, name=str(key))) for key, results in enumerate(runs))[0]
    return table.take(np.argsort([listing.name for listing in table.datasets]))


@given(st.lists(OUTCOMES, min_size=1, max_size=6))
def test_a_failure_never_stands_ahead_of_a_run_that_finished(outcomes):
    table = table_of([1.0, *outcomes])
    standings, failed = Standings.of(table, "rmse"), np.array([isinstance(end, str) for end in (1.0, *outcomes)])
    assert (standings.rank[0, failed] > standings.rank[0, ~failed].max()).all()
    for values in (standings.regret, *charged_costs(table)):
        assert (values[0, failed] >= values[0, ~failed].max()).all()


def test_failing_costs_regret_even_where_only_one_run_finished():
    standings = Standings.of(table_of([1.0, 1.25], ["timeout", 1.0], ["memout", 1.0]), "rmse")
    np.testing.assert_equal(standings.regret, [[0, 0.25], [0.25, 0], [0.25, 0]])


def test_ties_share_a_rank_and_what_was_not_run_is_no_failure():
    standings = Standings.of(table_of([1.0, 1.0, 1.5, None, "crash"], [1.0] * 5), "rmse")
    np.testing.assert_equal(standings.rank[0], [1.5, 1.5, 3, np.nan, 4])
    np.testing.assert_equal(standings.regret[0], [0, 0, 0.5, np.nan, 0.5])


def test_a_win_among_few_algorithms_does_not_count():
    full = [0.8, 0.9, 1.0, 1.1, 1.2, 1.3]
    standings = Standings.of(table_of(full, full, [None] * 4 + [1.0, 0.9]), "rmse")
    assert standings.means(5) == {"rank": 6, "regret": pytest.approx(0.625), "datasets": 2, "families": 2}


def test_a_task_keeps_its_address_for_the_default_protocol():
    other = Protocol("rating", seed=1)
    made = [
        record(key, [result("a", 1.0)], protocol=rules) for key, rules in enumerate([other, other, Protocol("rating")])
    ]
    boards = boards_of(build_tables(map(Donation, made)))
    assert {board.slug: board.title for board in boards} == {
        "rating": "Rating",
        f"rating-{other.hash[:8]}": "Rating (seed 1)",
    }


@given(MARKUP)
def test_text_reads_as_typed_in_markdown_and_html(text):
    for source in (f"# {escape(text)}.", f"<p>{escape(text)}.</p>"):
        page = markdown.markdown(source, extensions=["attr_list", "tables", "pymdownx.superfences"])
        assert html.unescape(re.fullmatch(r"<\w+>([^<>]*)</\w+>", page)[1]) == visible(text) + "."


@given(st.sets(MARKUP | st.sampled_from(["index", "NUL", "a.B", "a:b", "x" * 300])))
def test_file_names_are_plain_and_distinct(names):
    made = set(slugs(names).values())
    assert len(made) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_-]{1,80}", slug) and slug not in ("index", "nul") for slug in made)


def folder_with(path, **files):
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def test_a_rebuild_replaces_its_own_files_and_no_others(tmp_path):
    out = tmp_path / "out"
    deliver(folder_with(tmp_path / "built", page="old", stale="old"), out)
    folder_with(out, CNAME="mine")
    deliver(folder_with(tmp_path / "built", page="new"), out)
    with pytest.raises(camels.InputError, match="CNAME"):
        deliver(folder_with(tmp_path / "built", page="newer", CNAME="theirs"), out)
    assert {path.name: path.read_text() for path in out.glob("[!.]*")} == {"page": "new", "CNAME": "mine"}


def test_a_disk_that_fills_up_leaves_the_earlier_site_whole(tmp_path, monkeypatch):
    def fill_up(source, target):
        folder_with(target, page="ne")
        raise OSError(errno.ENOSPC, "No space left on device")

    out = tmp_path / "out"
    deliver(folder_with(tmp_path / "built", page="old"), out)
    monkeypatch.setattr("shutil.move", fill_up)
    with pytest.raises(OSError, match="No space"):
        deliver(folder_with(tmp_path / "built", page="new"), out)
    assert {path.name: path.read_text() for path in out.iterdir()} == {"page": "old", ".camels-site": "page"}


def test_bad_usage_gets_one_line_and_touches_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(folder_with(tmp_path, notes="mine"))
    with socket.create_server(("127.0.0.1", 0)) as busy:
        for arguments, cause in {
            (): "--out",
            ("--out", "."): "not made by",
            ("--out", "notes"): "not made by",
            ("--out", str(build.SOURCES / "site" / "built")): "sources",
            ("--out", "new", "--records", "missing"): "missing",
            ("--out", "new", "--repo", "a/b/c d"): "OWNER/NAME",
            ("--serve", "--port", str(busy.getsockname()[1])): "--port",
        }.items():
            assert run(["site", *arguments]) == 2
            (line,) = capsys.readouterr().err.splitlines()
            assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]


def test_a_missing_page_fails_the_build(tmp_path):
    folder_with(tmp_path / "docs", **{"index.md": "# Home"})
    folder_with(tmp_path, **{"mkdocs.yml": "site_name: x\nnav: [index.md, gone.md]"})
    with pytest.raises(camels.CamelsError, match=r"gone\.md"):
        build.run_mkdocs(tmp_path)


def test_with_no_records_the_pages_say_so(tmp_path):
    camels.site(tmp_path / "out", folder_with(tmp_path / "records"), markdown=True)
    assert "no records of this task" in (tmp_path / "out/site/leaderboard/rating.md").read_text()


def test_the_release_s_report_and_scores_are_shown_and_the_examples_work(records, tmp_path, monkeypatch):
    from camels.selection.benchmark import benchmark_report
    from tests import synthetic

    tables, release = build_tables(read_donations(records)), open_release()
    release.manifest["benchmark"] = report = benchmark_report(tables, ["ndcg@10"])
    build.write_sources(build.Content(tables, [], release, "https://example.org/a/b"), tmp_path)
    quality = (tmp_path / "site/quality.md").read_text(encoding="utf-8")
    for method, label in (("camels", "CaMeLS"), ("single_best", "single best"), ("paper_forest", "forest")):
        assert f"{label}</th><td>{report['metrics']['ndcg@10'][method]['regret']:.2%}" in quality
    dataset = html.unescape(next(tmp_path.glob("site/datasets/ranking/*")).read_text(encoding="utf-8"))
    assert "https://example.org/a/b/blob/HEAD/records/ranking/" in dataset
    monkeypatch.chdir(tmp_path)
    synthetic.clicks().to_csv("clicks.csv", index=False)
    examples = (tmp_path / "site/algorithms/irspack-toppop.md").read_text(encoding="utf-8")
    assert [run(line.split()) for line in re.findall(r"^camels (.*)", examples, re.MULTILINE)] == [0, 0, 0]
    exec(re.search(r"```python(.*?)```", examples, re.DOTALL)[1])
