// Averages over the chosen data sets. Ranks, regrets and the cost of failing come ready made, from standings.py.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;

function familyMeans(board, rows, valueOf) {
  const families = new Map();
  for (const row of rows) {
    const value = Number(valueOf(row));
    if (Number.isNaN(value)) continue;
    const [total, count] = families.get(board.datasets.family[row]) ?? [0, 0];
    families.set(board.datasets.family[row], [total + value, count + 1]);
  }
  return [...families.values()].map(([total, count]) => total / count);
}

function withInterval(board, means, lowest, highest) {
  const value = mean(means);
  const deviation = Math.sqrt(sum(means.map((each) => (each - value) ** 2)) / (means.length - 1));
  const margin =
    ((board.tQuantiles[means.length - 2] ?? board.tQuantiles.at(-1)) * deviation) / Math.sqrt(means.length);
  return { value, low: Math.max(lowest, value - margin), high: Math.min(highest, value + margin) };
}

export const countFamilies = (board, rows) => new Set(rows.map((row) => board.datasets.family[row])).size;
export const wasRun = (scores, row, column) => !Number.isNaN(scores.rank[row][column]);

// One entry for each algorithm that was run on any of the rows, best first.
export function standings(board, scores, chosen) {
  const families = countFamilies(board, chosen);
  const entries = board.algorithms.flatMap((algorithm, column) => {
    const rows = chosen.filter((row) => wasRun(scores, row, column));
    if (!rows.length) return [];
    const over = (valueOf) => familyMeans(board, rows, valueOf);
    const share = (holds) => ({ value: mean(over(holds)), count: rows.filter(holds).length });
    const geometric = (costs) => Math.exp(mean(over((row) => Math.log(costs[row][column]))));
    const ranks = rows.map((row) => scores.rank[row][column]);
    return {
      ...algorithm,
      column,
      placed: 2 * countFamilies(board, rows) >= families,
      rank: withInterval(
        board,
        over((row) => scores.rank[row][column]),
        1,
        board.algorithms.length,
      ),
      regret: withInterval(
        board,
        over((row) => scores.regret[row][column]),
        0,
        Infinity,
      ),
      wins: share((row) => scores.regret[row][column] === 0 && !board.failed[row][column]),
      best: ranks.reduce((left, right) => Math.min(left, right)),
      worst: ranks.reduce((left, right) => Math.max(left, right)),
      failures: share((row) => board.failed[row][column]),
      seconds: geometric(board.seconds),
      megabytes: geometric(board.megabytes),
      datasets: rows.length,
    };
  });
  entries.sort((left, right) => right.placed - left.placed || left.rank.value - right.rank.value);
  return entries.map((entry, at) => ({ ...entry, place: entry.placed ? at + 1 : NaN }));
}

// NaN if the two never met.
export function winRate(board, scores, rows, column, rival) {
  return mean(
    familyMeans(board, rows, (row) => (1 + Math.sign(scores.rank[row][rival] - scores.rank[row][column])) / 2),
  );
}

// From the fastest to the most accurate.
export function paretoFront(entries) {
  const front = [];
  for (const entry of entries.toSorted((a, b) => a.seconds - b.seconds || a.regret.value - b.regret.value)) {
    if (!front.length || entry.regret.value < front.at(-1).regret.value) front.push(entry);
  }
  return front;
}
