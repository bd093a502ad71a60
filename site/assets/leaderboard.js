// The leaderboard's controls. The page's address is its whole state, so any view can be shared.
import { loadBoard } from "./data.js";
import { countFamilies, standings } from "./figures.js";
import { counted } from "./format.js";
import { COLUMNS, fillTable, setUpTable } from "./standings-table.js";

const VIEWS = ["table", "pareto", "regret", "duels", "map"];

function fillChoices(form, board) {
  const domains = new Map();
  for (const domain of board.datasets.domain) domains.set(domain, (domains.get(domain) ?? 0) + 1);
  const choices = {
    ...board.bands,
    metric: board.metrics.map(({ name }) => [name, name]),
    domain: [...domains]
      .sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]))
      .map(([name, count]) => [name, `${name} (${count})`]),
  };
  for (const [name, options] of Object.entries(choices)) {
    form.elements[name].append(...options.map(([value, label]) => new Option(label, value)));
  }
}

// What the address asks for. Anything unknown falls back to the default, which the controls then show.
function readState(form) {
  const query = new URLSearchParams(location.search);
  const among = (name, values) => (values.includes(query.get(name)) ? query.get(name) : values[0]);
  const state = {
    view: among("view", VIEWS),
    sort: among("sort", Object.keys(COLUMNS)),
    descending: query.get("order") === "desc",
    reproduced: query.get("reproduced") === "1",
  };
  for (const select of form.querySelectorAll("select")) {
    state[select.name] = select.value = among(
      select.name,
      [...select.options].map((option) => option.value),
    );
  }
  form.elements.reproduced.checked = state.reproduced;
  return state;
}

function chosenRows({ datasets, bands }, state) {
  const inBand = (kind, row) => !state[kind] || bands[kind][datasets[kind][row]][0] === state[kind];
  return [...datasets.name.keys()].filter(
    (row) =>
      (!state.domain || datasets.domain[row] === state.domain) &&
      (!state.reproduced || datasets.reproduced[row]) &&
      inBand("size", row) &&
      inBand("density", row),
  );
}

function describe(board, metric, rows, chosen) {
  const uncounted = chosen.length - rows.length;
  const aside = uncounted ? ` ${counted(uncounted, "data set")} with too few scores left out.` : "";
  if (!rows.length) return `No data set matches these choices.${aside}`;
  const scope = `${counted(rows.length, "data set")} in ${counted(countFamilies(board, rows), "family", "families")}`;
  const about = [metric.about, `${metric.higherIsBetter ? "higher" : "lower"} is better`].filter(Boolean).join("; ");
  return `${scope}, by ${metric.name} (${about}).${aside}`;
}

async function run(root, reporting) {
  const [form, table, status, chart] = ["form", "table", ".status", ".chart"].map((part) => root.querySelector(part));
  const board = await loadBoard(root.dataset.board);

  async function render() {
    const [state, address] = [readState(form), location.search];
    const metric = board.metrics.find(({ name }) => name === state.metric);
    const pictures = state.view === "table" ? null : await import("./pictures.js");
    const scores = await board.loadMetric(metric);
    if (address !== location.search) return; // a later choice has overtaken this one
    const chosen = chosenRows(board, state);
    const rows = chosen.filter((row) => !scores.rank[row].every(Number.isNaN));
    const entries = standings(board, scores, rows);
    status.textContent = describe(board, metric, rows, chosen);
    for (const button of root.querySelectorAll("[data-view]")) button.ariaPressed = button.dataset.view === state.view;
    for (const part of root.querySelectorAll("[data-for]")) {
      part.hidden = !rows.length || !part.dataset.for.split(" ").includes(state.view);
    }
    fillTable(table, entries, state.sort, state.descending);
    if (pictures && rows.length) await pictures.show(chart, state.view, { board, scores, rows, entries });
  }

  function change(changes) {
    const address = new URL(location);
    for (const [name, value] of Object.entries(changes)) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    history.pushState(null, "", address);
    reporting(render);
  }

  fillChoices(form, board);
  setUpTable(table, (key) => {
    const { sort, descending } = readState(form);
    change({ sort: key, order: (key === sort ? !descending : COLUMNS[key].mostFirst) && "desc" });
  });
  form.addEventListener("change", ({ target }) => {
    change({ [target.name]: target.type === "checkbox" ? target.checked && "1" : target.value });
  });
  for (const button of root.querySelectorAll("[data-view]")) {
    button.addEventListener("click", () => change({ view: button.dataset.view }));
  }
  addEventListener("popstate", () => reporting(render));
  await render();
}

export function start(root) {
  let pending = 0;
  async function reporting(work) {
    root.ariaBusy = ++pending > 0;
    try {
      await work();
    } catch (error) {
      for (const part of root.querySelectorAll("[data-for]")) part.hidden = true;
      root.querySelector(".status").textContent = `The scores could not be shown: ${error.message}`;
    }
    root.ariaBusy = --pending > 0;
  }
  return reporting(() => run(root, reporting));
}
