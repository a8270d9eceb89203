// A batch's throughput against the ideal with a model that takes 200 ms a call, its memory, and how soon it stops.
// Usage: node tests/bench/batch.mjs (Linux; RETINUE_BIN names another program than the release build)
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { gate, report, scriptedModel, tool } from '../window/support/model.mjs';

const program = resolve(process.env.RETINUE_BIN ?? 'target/release/retinue');
const CALLS_PER_ITEM = 2;

function layOut(items, parallel, dailyTokens) {
  const root = mkdtempSync(join(tmpdir(), 'retinue-bench-'));
  for (const name of ['home', 'work/in']) mkdirSync(join(root, name), { recursive: true });
  const config = `[agents]\nmax_parallel = ${parallel}\n[budget]\ndaily_tokens = ${dailyTokens}\n`;
  writeFileSync(join(root, 'home/config.toml'), config);
  for (let item = 0; item < items; item++) writeFileSync(join(root, `work/in/${item}.txt`), 'Some words. '.repeat(300));
  return root;
}

function retinue(root, home, model, ...words) {
  const env = { RETINUE_HOME: join(root, home), RETINUE_BASE_URL: model.url, RETINUE_MODEL: 'm', RETINUE_API_KEY: 'k' };
  return spawn(program, words, { cwd: join(root, 'work'), env, stdio: 'ignore' });
}

const BATCH = ['batch', '--task', 'Copy {file}', '--yes', 'in'];

/** From Ctrl-C, or from the reply that uses up the budget, until four other workers have hung up on the model. */
async function reach(cause) {
  const [root, spends] = [layOut(200, 1, 1000), gate()];
  const model = await scriptedModel(() => [model.requests.length === 1 ? spends : gate(), report('Copied.')]);
  const queue = ['--queue', join(root, 'queue.sqlite')];
  const workers = [1, 2, 3, 4].map((n) => retinue(root, `worker-${n}`, model, 'worker', ...queue));
  const owner = retinue(root, 'home', model, ...BATCH, ...queue);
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
  rmSync(root, { recursive: true });
}

/** Each item reads its file, then writes another and reports. The time is the whole command's. */
async function run(items, parallel, latency) {
  const root = layOut(items, parallel, 1e9);
  let calls = 0;
  const memory = [];
  const model = await scriptedModel(({ brief, turn, last }) => {
    model.requests.length = 0;
    if (++calls % Math.ceil((items * CALLS_PER_ITEM) / 5) === 0) {
      memory.push(Math.round(readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1] / 1024));
    }
    const path = brief.match(/in\/\d+\.txt/)[0];
    const writes = [tool('write_file', { path: path.replace('in', 'out'), content: last }), report('Copied.')];
    return [sleep(latency), ...(turn ? writes : [tool('read_file', { path })])];
  });
  const began = performance.now();
  const child = retinue(root, 'home', model, ...BATCH);
  const [code] = await once(child, 'exit');
  const took = performance.now() - began;
  model.close();
  rmSync(root, { recursive: true });
  if (code) throw new Error(`the batch exited with ${code}`);
  return { share: ((items / parallel) * CALLS_PER_ITEM * latency) / took, took, memory };
}

for (const cause of ['stop', 'budget']) await reach(cause);
for (const parallel of [1, 8, 32]) {
  const { share } = await run(parallel * 25, parallel, 200);
  console.log(`${parallel} at once: ${(share * 100).toFixed(1)}% of the ideal throughput`);
}
const { took, memory } = await run(10_000, 32, 0);
console.log(`10,000 items, no latency: ${(took / 1000).toFixed(1)} s; MiB at each fifth: ${memory.join(', ')}`);
