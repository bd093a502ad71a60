// The leaderboard's table.
import { addressOf } from "./data.js";
import { duration, percent, size, whole } from "./format.js";
import { compare, element, makeSortButton, markSorted } from "./tables.js";

const aside = (text) => [" ", element("small", {}, text)];
const ranged =
  (format) =>
  ({ value, low, high }) => [format(value), ...(Number.isNaN(low) ? [] : aside(`${format(low)}–${format(high)}`))];
const tallied = ({ value, count }) => [percent(value, 0), ...aside(`(${whole(count)})`)];
const breakable = (name) => name.split(/(?=:)/).flatMap((part) => [part, element("wbr")]);
const plain = (format) => (value) => [Number.isNaN(value) ? "–" : format(value)];

// By the field of an entry that each shows.
export const COLUMNS = {
  place: { heading: "#", show: plain(whole) },
  name: {
    heading: "Algorithm",
    show: (name, { page }) => [element("a", { href: addressOf(page) }, ...breakable(name))],
  },
  rank: { heading: "Mean rank", show: ranged((rank) => rank.toFixed(2)) },
  regret: { heading: "Regret", show: ranged(percent) },
  wins: { heading: "Wins", show: tallied, mostFirst: true },
  best: { heading: "Best", show: plain(whole) },
  worst: { heading: "Worst", show: plain(whole) },
  failures: { heading: "Failures", show: tallied },
  seconds: { heading: "Time", show: plain(duration) },
  megabytes: { heading: "Memory", show: plain(size) },
  datasets: { heading: "Data sets", show: plain(whole), mostFirst: true },
};

export function setUpTable(table, onSort) {
  const headings = Object.entries(COLUMNS).map(([key, { heading }]) => {
    const cell = element("th", { scope: "col", "data-key": key, class: key === "name" ? "text" : "" }, heading);
    makeSortButton(cell, () => onSort(key));
    return cell;
  });
  table.append(element("thead", {}, element("tr", {}, ...headings)), element("tbody"));
}

function rowOf(entry, algorithms) {
  const cells = Object.entries(COLUMNS).map(([key, { show }]) =>
    element(
      key === "name" ? "th" : "td",
      { "data-key": key, ...(key === "name" && { scope: "row" }) },
      ...show(entry[key], entry),
    ),
  );
  const row = element(
    "tr",
    entry.placed ? {} : { class: "unplaced", title: "Run on too few families for a place" },
    ...cells,
  );
  row.style.setProperty("--lead", `${(100 * (algorithms + 1 - entry.rank.value)) / algorithms}%`);
  return row;
}

export function fillTable(table, entries, key, descending) {
  const valueOf = (entry) => entry[key].value ?? entry[key];
  const placedFirst = (left, right) => (key === "name" ? 0 : right.placed - left.placed);
  const sorted = entries.toSorted((a, b) => placedFirst(a, b) || compare(valueOf(a), valueOf(b), descending));
  table.tBodies[0].replaceChildren(...sorted.map((entry) => rowOf(entry, entries.length)));
  markSorted(table.tHead.rows[0].cells, table.tHead.querySelector(`[data-key=${key}]`), descending);
}
