// A batch's throughput against the ideal with a model that takes 200 ms a call, its memory, and how soon it stops.
// Usage: node tests/bench/batch.mjs (Linux)
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { gate, report, scriptedModel, tool } from '../window/support/model.mjs';
import { place, put, retinue, status } from './program.mjs';

const CALLS_PER_ITEM = 2;

function layOut(items, parallel, dailyTokens) {
  const where = place(`[agents]\nmax_parallel = ${parallel}\n[budget]\ndaily_tokens = ${dailyTokens}\n`);
  for (let item = 0; item < items; item++)
    put(join(where.folder, `in/${item}.txt`), `${item} ${'Some words. '.repeat(300)}`);
  return where;
}

const BATCH = ['batch', '--task', 'Copy {file}', '--yes', 'in'];

/** From Ctrl-C, or from the reply that uses up the budget, until four other workers have hung up on the model. */
async function reach(cause) {
  const [where, spends] = [layOut(200, 1, 1000), gate()];
  const model = await scriptedModel(() => [model.requests.length === 1 ? spends : gate(), report('Copied.')]);
  const queue = ['--queue', join(where.root, 'queue.sqlite')];
  const workers = [1, 2, 3, 4].map(() => retinue(place(), model, ['worker', ...queue]));
  const owner = retinue(where, model, [...BATCH, ...queue]);
  const exits = Promise.all([owner, ...workers].map((child) => once(child, 'exit')));
  while (model.requests.length < 4 * 8 + 1) await sleep(10);
  const began = performance.now();
  if (cause === 'stop') owner.kill('SIGINT');
  else spends.open();
  while (model.requests.slice(1).some(({ dropped }) => !dropped)) await sleep(2);
  console.log(`${cause} reaches every worker in ${Math.round(performance.now() - began)} ms`);
  workers.forEach((worker) => worker.kill());
  await exits;
  model.close();
}

/** Each item reads its file, then writes another and reports. The time is the whole command's. */
async function run(items, parallel, latency) {
  const where = layOut(items, parallel, 1e9);
  let calls = 0;
  const memory = [];
  const model = await scriptedModel(({ brief, turn, last }) => {
    model.requests.length = 0;
    if (++calls % Math.ceil((items * CALLS_PER_ITEM) / 5) === 0) {
      memory.push(Math.round(status(child.pid, 'VmRSS') / 1024));
    }
    const path = brief.match(/in\/\d+\.txt/)[0];
    const writes = [tool('write_file', { path: path.replace('in', 'out'), content: last }), report('Copied.')];
    return [sleep(latency), ...(turn ? writes : [tool('read_file', { path })])];
  });
  const began = performance.now();
  const child = retinue(where, model, BATCH);
  const [code] = await once(child, 'exit');
  const took = performance.now() - began;
  model.close();
  if (code) throw new Error(`the batch exited with ${code}`);
  return { share: ((items / parallel) * CALLS_PER_ITEM * latency) / took, took, memory };
}

for (const cause of ['stop', 'budget']) await reach(cause);
for (const [items, parallel] of [
  [25, 1],
  [200, 8],
  [800, 32],
  [1920, 32],
]) {
  const { share } = await run(items, parallel, 200);
  console.log(`${items} items, ${parallel} at once: ${(share * 100).toFixed(1)}% of the ideal throughput`);
}
const { took, memory } = await run(10_000, 32, 0);
console.log(`10,000 items, no latency: ${(took / 1000).toFixed(1)} s; MiB at each fifth: ${memory.join(', ')}`);
