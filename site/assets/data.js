// Reads what camels/publishing/site/board_data.py wrote. Matrices are lists of rows: data set x algorithm.

const ROOT = new URL("../", import.meta.url);
const files = new Map();

export const addressOf = (page) => new URL(`${page}.html`, ROOT).href;

async function inflate(path) {
  const response = await fetch(new URL(`data/${path}.bin`, ROOT));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return new Response(response.body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

async function bytesOf(path) {
  if (!files.has(path)) files.set(path, await inflate(path));
  return new Uint8Array(files.get(path));
}

async function matricesOf(path, height, widths) {
  const planes = await bytesOf(path);
  const count = planes.length / 4;
  const floats = new Float32Array(planes.map((_, at) => planes[(at % 4) * count + (at >> 2)]).buffer);
  let start = 0;
  return widths.map((width) => Array.from({ length: height }, () => floats.subarray(start, (start += width))));
}

export async function loadBoard(slug) {
  const labels = JSON.parse(new TextDecoder().decode(await bytesOf(`${slug}/labels`)));
  const [height, width] = [labels.datasets.name.length, labels.algorithms.length];
  const [failed, seconds, megabytes] = await matricesOf(`${slug}/runs`, height, [width, width, width]);

  async function loadMetric(metric) {
    const [regret, rank, position] = await matricesOf(`${slug}/metrics/${metric.file}`, height, [width, width, 2]);
    return { regret, rank, position };
  }
  return { ...labels, failed, seconds, megabytes, loadMetric };
}
