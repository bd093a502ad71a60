"""The built site, as files and in a browser. One module, so that it is built and Chromium is started once."""

import html
import zipfile
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import stats

import camels
from camels.protocol.definition import Protocol
from camels.selection.release import open_release
from tests.site.made_up import BEST, CREDIT, DOMAIN, DONOR, FRAGILE, NAME, RARE, STRANGER

RATING = "leaderboard/rating.html"
MARKS = {"pareto": ".point", "regret": ".hm image", "duels": ".hm image", "map": ".point"}
expect.set_options(timeout=30_000)


def settle(page):
    page.wait_for_selector("#leaderboard[aria-busy=false]")


def visit(page, path):
    page.goto(path)
    settle(page)


def column(page, key):
    settle(page)
    return page.locator(f"tbody [data-key={key}]").all_text_contents()


def numbers(cell):
    return [float(word.strip("%()")) for word in cell.replace("–", " ").split()]  # noqa: RUF001


@pytest.fixture(scope="module")
def exported(records, tmp_path_factory):
    """Each rating run under the default protocol, from the files of `camels export`."""
    folder = tmp_path_factory.mktemp("export")
    camels.export(folder, records=records)
    datasets, runs, scores = (pd.read_parquet(folder / f"{name}.parquet") for name in ("datasets", "runs", "scores"))
    keys = ["protocol", "fingerprint", "algorithm"]
    runs = runs.join(scores.pivot(index=keys, columns="metric", values="score"), on=keys)
    runs = runs.merge(datasets[[*keys[:2], "family", "domain", "reproduced"]])
    return runs[runs["protocol"].map(Protocol("rating").hash.startswith)]


def with_standings(runs, metric):
    runs = runs[runs.groupby("fingerprint")["algorithm"].transform("size") > 1].copy()
    by_set = runs.groupby("fingerprint")
    runs["regret"] = runs[metric] / by_set[metric].transform("min") - 1
    runs["wins"], runs["failures"] = runs["regret"] == 0, runs["status"] != "ok"
    runs["rank"] = by_set[metric].rank().fillna(by_set["algorithm"].transform("size"))
    runs["regret"] = runs["regret"].fillna(runs.groupby("fingerprint")["regret"].transform("max"))
    return runs


@pytest.mark.parametrize(
    ("query", "metric", "chosen"),
    [
        ("", "rmse", "family == family"),
        ("?metric=mae&domain=books", "mae", "domain.str.startswith('books', na=False)"),
        ("?reproduced=1", "rmse", "reproduced"),
    ],
)
def test_figures_agree_with_the_export(page, exported, query, metric, chosen):
    visit(page, RATING + query)
    runs = with_standings(exported.query(chosen, engine="python"), metric)
    keys = ("name", "rank", "regret", "wins", "failures", "best", "worst", "datasets", "seconds")
    shown = pd.DataFrame({key: column(page, key) for key in keys}).set_index("name")
    assert set(shown.index) == set(runs["algorithm"])
    for name, own in runs.groupby("algorithm"):
        families = own.groupby("family")[["rank", "regret", "wins", "failures"]].mean()
        for key, unit, least, most in (("rank", 1, 1, 6), ("regret", 100, 0, np.inf)):
            mean, count = families[key].mean(), len(families)
            margins = stats.t.ppf(0.975, count - 1) * families[key].sem() * np.array([0, -1, 1])
            wanted = unit * (mean + margins).clip(least, most) if count > 1 else [unit * mean]
            assert numbers(shown.loc[name, key]) == pytest.approx(wanted, abs=0.011, rel=2e-4)
        for key in ("wins", "failures"):
            assert numbers(shown.loc[name, key]) == pytest.approx([100 * families[key].mean(), own[key].sum()], abs=0.5)
        ends = [float(shown.loc[name, key]) for key in ("best", "worst", "datasets")]
        assert ends == [own["rank"].min(), own["rank"].max(), len(own)]
        if name == BEST:
            logs = np.log(own["fit_seconds"] + own["score_seconds"]).groupby(own["family"]).mean()
            assert float(shown.loc[name, "seconds"].removesuffix(" s")) == pytest.approx(np.exp(logs.mean()), rel=0.01)


def test_neither_failing_nor_one_lucky_run_leads(page):
    visit(page, RATING)
    names = column(page, "name")
    assert (names[0], names[-2:]) == (BEST, [FRAGILE, RARE])
    assert column(page, "place")[-2:] == ["5", "–"]  # noqa: RUF001
    expect(page.locator(".status")).to_contain_text("12 data sets in 7 families")
    expect(page.locator(".status")).to_contain_text("1 data set with too few scores left out")


def test_the_home_page_has_the_same_leaders(page):
    visit(page, RATING)
    leaders = zip(*(column(page, key)[:5] for key in ("place", "name", "rank", "regret")), strict=True)
    wanted = [[place, name, rank.split()[0], regret.split()[0]] for place, name, rank, regret in leaders]
    page.goto("index.html")
    rows = page.get_by_role("region", name="Rating leaders").locator("tbody tr").all()
    assert [row.locator("td, th").all_text_contents() for row in rows] == wanted
    assert page.locator(".tiles dd").all_text_contents() == ["16", "12", "8", "70", "17"]
    expect(page.locator("article")).to_contain_text("pip install git+https://github.com/someone/camels")


def test_a_view_is_sorted_filtered_and_shared_by_keyboard_and_address(page):
    visit(page, RATING)
    page.get_by_role("button", name="Regret", exact=True).press("Enter")
    page.get_by_role("button", name="Regret", exact=True).press("Space")
    page.get_by_label("Metric").select_option("mae")
    page.get_by_label("Size").select_option("tiny")
    regrets = [numbers(cell)[0] for cell in column(page, "regret")]
    assert regrets == sorted(regrets, reverse=True) != sorted(regrets)
    assert column(page, "datasets") == ["4"] * 5
    names = column(page, "name")
    visit(page, page.url)
    assert column(page, "name") == names
    expect(page.get_by_label("Size")).to_have_value("tiny")
    expect(page.locator("th[data-key=regret]")).to_have_attribute("aria-sort", "descending")
    page.get_by_label("Density").select_option("very-sparse")
    expect(page.locator(".status")).to_contain_text("No data set matches")
    expect(page.locator("#leaderboard table")).to_be_hidden()
    page.go_back()
    expect(page.locator("#leaderboard table")).to_be_visible()
    page.get_by_label("Reproduced only").press("Space")
    assert column(page, "datasets") == ["1"] * 5


def test_an_address_with_unknown_choices_shows_the_default(page):
    visit(page, RATING + "?metric=gone&view=constructor&sort=__proto__&size=9")
    assert column(page, "name")[0] == BEST


def test_charts_are_drawn_and_the_table_does_not_wait_for_their_library(page):
    visit(page, RATING)
    assert page.evaluate("typeof Plotly") == "undefined"
    for view, marks in MARKS.items():
        page.locator(f"[data-view={view}]").click()
        settle(page)
        expect(page.locator(f".chart {marks}").first).to_be_visible()
        if view == "pareto":  # in these records, whatever is more accurate is slower, but for the one that fails
            front = page.evaluate("document.querySelector('.chart').data[1].customdata")
            assert front[-1] == "algorithms/myfm-bayesianmf"
            assert "algorithms/surprise-knnbasic" not in front
        if view == "regret":
            assert NAME[:20] in "".join(page.locator(".ytick text").all_text_contents())
            expect(page.locator(".chart .point")).to_have_count(8)  # the failures
        if view == "duels":  # the fragile one wins on 4 of the 6 sets of one family in 7
            assert page.evaluate("document.querySelector('.chart').data[0].z[4][0]") == pytest.approx(100 * 4 / 6 / 7)
    page.get_by_label("Domain").select_option(DOMAIN)
    page.get_by_label("Size").select_option("tiny")
    settle(page)
    page.locator(".scatterlayer .point").hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(NAME + DOMAIN)
    page.locator(".scatterlayer .point").click(force=True)
    expect(page.locator("h1")).to_contain_text(NAME)


def test_links_lead_on_and_donors_text_shows_as_typed(page):
    visit(page, RATING)
    page.get_by_text(STRANGER).click()
    expect(page.locator("h1")).to_have_text(STRANGER + "¶")
    expect(page.locator(".growth .point")).to_have_count(24)
    page.get_by_role("link", name="Donors").click()
    expect(page.locator("tbody th")).to_have_text(DONOR)
    page.get_by_role("link", name=NAME).click()
    expect(page).to_have_title(f"{NAME} - CaMeLS")
    expect(page.locator("h1")).to_have_text(NAME + "¶")
    for text in (f"Data by {CREDIT}", f"Donated by {DONOR}", DOMAIN, "as donated, not reproduced", "0.8000 ±0.0141"):
        expect(page.locator("article")).to_contain_text(text)
    link = page.locator("a[href*='records/']").evaluate("link => link.href")
    assert page.request.get(link).json()["dataset"]["name"] == NAME
    page.get_by_placeholder("Search").press_sequentially("onerror")
    expect(page.locator(".md-search-result h1").first).to_have_text(NAME)


def test_plain_tables_sort_and_find(page):
    page.goto("datasets/index.html")
    table = page.get_by_role("region", name="Rating data sets")
    for _ in range(2):
        table.get_by_role("button", name="Rows").click()
    expect(table.locator("tbody th").first).to_have_text("set-11")
    page.get_by_label("Find").fill("Reproduced")
    assert table.locator("tbody th:visible").all_text_contents() == ["set-8", "set-1"]


def test_a_dark_phone_needs_no_sideways_scrolling(page, built):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    dataset = next(path for path in built.glob("datasets/rating/*") if "onerror" in path.read_text(encoding="utf-8"))
    paths = "index", "quality", "downloads", "reference/commands", f"datasets/rating/{dataset.stem}"
    for path in (*(f"{path}.html" for path in paths), RATING, RATING + "?view=regret"):
        visit(page, path) if RATING in path else page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator(".ytick text").first).to_have_css("fill", "rgb(213, 217, 224)")


class Links(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.found = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.found += [(tag, urlsplit(value)) for name, value in attributes if name in ("href", "src")]


def test_every_link_is_relative_and_leads_somewhere(built):
    pages = list(built.rglob("*.html"))
    assert len(pages) > 50
    for path in pages:
        for tag, link in Links(path).found:
            if link.scheme:
                assert tag == "a", (path, link)
            elif link.path:
                target = (path.parent / unquote(link.path)).resolve()
                assert target.exists() and target.is_relative_to(built.resolve()), (path, link)


def test_downloads_hold_the_scores_and_a_working_model(built, exported, tmp_path):
    runs = pd.read_csv(built / "downloads" / "rating.csv")
    assert sorted(runs["rmse"].dropna()) == sorted(exported["rmse"].dropna())
    assert len(runs) == len(exported)
    assert {NAME, "'" + CREDIT} <= set(runs["name"]) | set(runs["credit"])
    zipfile.ZipFile(built / "downloads" / "model.zip").extractall(tmp_path)
    release = open_release(tmp_path)
    assert release.model(Protocol("rating")).algorithms == open_release().table(Protocol("rating")).algorithms


def test_the_reference_covers_every_command_function_and_field(built):
    commands, python, record = (
        (built / "reference" / f"{name}.html").read_text(encoding="utf-8") for name in ("commands", "python", "record")
    )
    for name in camels.COMMANDS:
        assert f'id="camels-{name}"' in commands
        assert f'id="{name}"' in python
    assert "--time-limit SECONDS" in html.unescape(commands)
    assert "time_limit" in python
    assert "machine.cores" in record
