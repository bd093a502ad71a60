import json
import os
import sys
import time
from pathlib import Path

import pytest

import camels
from camels.cli.app import run
from camels.protocol.tasks import TASKS
from camels.publishing import pull_request
from camels.publishing.courier import Courier
from camels.publishing.server import find_repository, find_token
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.record import record_path
from tests import synthetic
from tests.publishing.stand_in import RefusalError
from tests.records.support import FAIR, commit, git, record, sealed, write

UPSTREAM = "owner/camels"


@pytest.fixture
def send(github, tmp_path):
    def deliver(*records, yes=True):
        paths = write(records or [record("new")], tmp_path / "out")
        return Courier.prepare(None, len(paths)).deliver(paths, yes)["pull_request"]

    return deliver


def proposed(github, number=1):
    return git(github.path(UPSTREAM), "diff", "--name-status", f"main...refs/pull/{number}/head").splitlines()


def adding(*records):
    return sorted(f"A\trecords/{record_path(one)}" for one in records)


@pytest.mark.parametrize("can_sync", [True, False])
def test_an_old_renamed_and_stale_fork_is_used(github, clone, send, can_sync):
    github.forks["donor"], github.can_sync = "donor/my-copy", can_sync
    github.copy(github.path(UPSTREAM), "donor/my-copy")
    write([record("later")], clone / "records")
    commit(clone)
    git(clone, "push", "origin", "main")
    assert send()
    assert proposed(github) == adding(record("new"))


def test_a_slow_fork_is_waited_for_but_not_for_ever(github, send, waits):
    github.fork_delay = 100
    with pytest.raises(camels.CamelsError, match="five minutes"):
        send()
    assert 290 <= sum(waits) <= 310
    github.fork_delay = 3
    assert send()


@pytest.mark.parametrize("login", ["owner", "colleague"])
def test_the_owner_and_members_of_a_private_repository_need_no_fork(github, send, monkeypatch, login):
    monkeypatch.setenv("GH_TOKEN", f"secret-of-{login}")
    if login == "colleague":
        github.private, github.writers = {UPSTREAM}, {login}
    assert send() == send()
    assert (github.forks, len(github.pulls), proposed(github)) == ({}, 1, adding(record("new")))


def test_a_branch_left_by_a_failed_run_is_taken_up_and_a_merged_donation_is_not_repeated(github, send, capsys):
    refusal = RefusalError(403, "Resource not accessible by personal access token")
    github.faults = [(f"POST /repos/{UPSTREAM}/pulls", refusal)]
    with pytest.raises(camels.CamelsError, match="classic token"):
        send()
    assert f"records/{record_path(record('new'))}" in capsys.readouterr().err
    address = send()
    github.pulls[0] |= {"state": "closed", "merged_at": "2027-01-01"}
    writes = len(github.writes)
    assert (send(), len(github.pulls), len(github.writes)) == (address, 1, writes)


def test_a_vague_refusal_of_the_branch_is_not_taken_for_an_existing_one(github, send):
    github.faults = [("git/refs", RefusalError(422, "Reference update failed"))]
    with pytest.raises(camels.CamelsError, match="Reference update failed"):
        send()


def test_rate_limits_are_obeyed_and_a_long_one_is_reported(github, send, waits):
    def spent(seconds):
        return {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds}

    github.faults = [
        ("forks", RefusalError(429, "Slow down", {"retry-after": 7})),
        ("trees", RefusalError(403, "API rate limit exceeded", spent(-5))),
        ("commits", RefusalError(403, "You have exceeded a secondary rate limit")),
        ("refs", RefusalError(502, "Bad Gateway")),
    ]
    assert send()
    assert waits == [7, 1, 60, 1]
    github.faults = [("forks", RefusalError(403, "API rate limit exceeded", spent(3000)))]
    with pytest.raises(camels.CamelsError, match=r"try again in \d\d minutes"):
        send(record("another"))
    assert len(waits) == 4


def test_nothing_is_sent_without_consent_or_to_another_kind_of_repository(github, clone, send, monkeypatch):
    assert send(yes=lambda question: False) is None
    with pytest.raises(camels.InputError, match="--yes"):
        send(yes=False)
    git(clone, "rm", "-r", "schema")
    commit(clone)
    github.copy(clone, "owner/other")
    for name, said in (("owner/other", "not a CaMeLS repository"), ("owner/missing", "does not exist")):
        monkeypatch.setenv("CAMELS_REPO", name)
        with pytest.raises(camels.InputError, match=said):
            send()
    assert not github.writes


def test_a_refused_token_loses_no_work_and_is_not_shown_and_a_batch_makes_one_request(
    github, monkeypatch, capsys, home
):
    for seed in (1, 2):
        synthetic.clicks(seed=seed).to_csv(f"{seed}.csv", index=False)
    Path("all.csv").write_text("file,name\n1.csv,one\n2.csv,two\n")
    arguments = [
        "donate",
        "all.csv",
        "--batch",
        "--algorithms",
        "irspack.TopPop",
        "--folds",
        "1",
        "--jobs",
        "1",
        "--open-pr",
    ]
    monkeypatch.setenv("GH_TOKEN", "expired-0123456789")
    assert run([*arguments, "--yes"]) == 1
    printed, saved = "".join(capsys.readouterr()), list((home / "donations").rglob("*.json"))
    assert "refused the token" in printed and "by hand" in printed
    assert len(saved) == 2 and all(str(path) in printed for path in saved)
    assert "0123456789" not in printed + "".join(p.read_text() for p in home.rglob("*.json"))
    monkeypatch.setenv("GH_TOKEN", "secret-of-donor")
    assert (run(arguments), github.writes) == (2, [])  # no terminal and no --yes
    monkeypatch.setattr(pull_request, "FILES_PER_CALL", 1)
    assert run([*arguments, "--yes"]) == 0
    assert proposed(github) == adding(*(json.loads(path.read_text()) for path in saved))


@pytest.mark.parametrize(
    "options",
    [{"name": "x" * 101}, {"donor": "two\nlines"}, {"open_pr": True, "repo": "a/b/../c"}, {"repo": UPSTREAM}],
)
def test_bad_options_fail_before_the_data_is_even_read(github, options):
    with pytest.raises(camels.InputError, match=f"^--{list(options)[-1]}"):
        camels.donate("missing.csv", **options)


def test_plugins_go_only_to_a_private_repository(github, send):
    own = Algorithm("acme.Secret", ("rating",), "acme:fit")
    mixed = record("new")
    mixed["results"][0] |= {"algorithm": own.name}
    mixed["results"][1]["scores"]["acme-revenue"] = 3
    assert send(sealed(mixed))
    sent = git(github.path(UPSTREAM), "diff", "main...refs/pull/1/head")
    assert FAIR in sent and "acme" not in sent
    both = [own, ALGORITHMS[FAIR]]
    assert Courier.prepare(None, 1).sendable(TASKS["rating"], both) == both[1:]
    github.private = {UPSTREAM}
    assert Courier.prepare(None, 1).sendable(TASKS["rating"], both) == both


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a script")
def test_where_the_token_comes_from(github, tmp_path, monkeypatch):
    (tmp_path / "gh").write_text(f"#!{sys.executable}\nimport sys\nprint('-'.join(sys.argv[1:]))\n")
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("GITHUB_TOKEN", "second\n")
    for variable, token in (("GH_TOKEN", "secret-of-donor"), ("GITHUB_TOKEN", "second")):
        assert find_token() == token
        monkeypatch.delenv(variable)
    assert find_token() == "auth-token---hostname-127.0.0.1"
    monkeypatch.setenv("GH_TOKEN", "broken\nsecret")
    with pytest.raises(camels.CamelsError, match=r"^(?!.*secret)"):
        find_token()


def test_where_the_repository_comes_from(clone, releases, monkeypatch):
    for variable in ("GITHUB_API_URL", "CAMELS_REPO"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.chdir(clone / "records")
    camels.update(source=releases[0])
    git(clone, "remote", "add", "origin", "https://elsewhere.example/lab/camels")
    assert find_repository(None) == UPSTREAM
    for address in (
        "git@github.com:lab/camels.git",
        "https://github.com/lab/camels/",
        "ssh://git@github.com:22/lab/camels",
    ):
        git(clone, "remote", "set-url", "origin", address)
        assert find_repository(None) == "lab/camels"
    monkeypatch.setenv("CAMELS_REPO", "from/environment")
    assert (find_repository(None), find_repository("as/given")) == ("from/environment", "as/given")
    monkeypatch.setenv("GITHUB_API_URL", "http://unencrypted.example")
    with pytest.raises(camels.InputError, match="https"):
        find_repository("https://unencrypted.example/a/b")
