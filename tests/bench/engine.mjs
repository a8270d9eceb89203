// The engine's own benchmarks, through a real `retinue rpc` and a scripted model.
// Usage: node tests/bench/engine.mjs [plans|soak]... (Linux)
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { delegate, scriptedModel } from '../window/support/model.mjs';
import { median, place, rpc, seeded, status, UNCAPPED } from './program.mjs';

/** With no overhead, in the order that the rules fix: readers at once, and the earliest ready writer. */
function bestTime(tasks) {
  const ends = new Map();
  let now = 0;
  while (ends.size < tasks.length) {
    for (const task of tasks.filter(({ id }) => !ends.has(id))) {
      const ready = task.after.every((id) => ends.get(id) <= now);
      const writing = tasks.some((other) => !other.read_only && ends.get(other.id) > now);
      if (ready && (task.read_only || !writing)) ends.set(task.id, now + Number(task.task));
    }
    now = Math.min(...[...ends.values()].filter((end) => end > now));
  }
  return Math.max(...ends.values());
}

async function plans() {
  let tasks;
  const model = await scriptedModel((request) => {
    if (request.isAssistant) return request.turn ? 'Done.' : delegate(...tasks);
    return [sleep(Number(request.brief.split('\n')[1])), 'Done.'];
  });
  const engine = rpc(place(`${UNCAPPED}[agents]\nmax_parallel = 16\n`), model);
  const ratios = [];
  for (let seed = 1; seed <= 12; seed++) {
    const random = seeded(seed * 7919);
    tasks = Array.from({ length: 8 + random(9) }, (_, at) => ({
      id: `t${at}`,
      task: String(200 + random(400)),
      read_only: random(2) === 0,
      after: Array.from({ length: at }, (_, earlier) => `t${earlier}`).filter(() => random(6) === 0),
    }));
    const events = await engine.run({ type: 'send', conversation: await engine.open(), text: 'Go' });
    const cards = events.filter(({ type }) => type === 'ticket');
    ratios.push((cards.at(-1).came - cards[0].came) / bestTime(tasks));
  }
  console.log(
    `plans: median ${median(ratios).toFixed(3)}, worst ${Math.max(...ratios).toFixed(3)} of the best schedule`,
  );
  await engine.stop();
  model.close();
}

async function startTime(where, model) {
  const times = [];
  for (let repeat = 0; repeat < 21; repeat++) {
    const [began, engine] = [performance.now(), rpc(where, model)];
    await engine.run({ type: 'overview' });
    times.push(performance.now() - began);
    await engine.stop();
  }
  return median(times).toFixed(1);
}

async function soak() {
  const tasks = Array.from({ length: 100 }, (_, at) => ({ task: `Task ${at}`, read_only: true }));
  const model = await scriptedModel((request) => {
    model.requests.length = 0;
    if (!request.isAssistant) return 'The report. '.repeat(40);
    return request.last.endsWith('Work') ? delegate(...tasks) : 'Quite so.';
  });
  const grown = place();
  const engine = rpc(grown, model);
  async function footprint(label) {
    // Idle threads of the blocking pool leave after ten seconds.
    await sleep(11_000);
    const field = (name) => status(engine.pid, name);
    const files = readdirSync(`/proc/${engine.pid}/fd`).length;
    console.log(
      `${label}: ${(field('VmRSS') / 1024).toFixed(1)} MiB, ${field('Threads')} threads, ${files} descriptors`,
    );
  }
  for (let round = 1; round <= 100; round++) {
    await engine.run({ type: 'send', conversation: await engine.open(), text: 'Work' });
    if (round === 1 || round === 100) await footprint(`after ${round * 100} tickets`);
  }
  await engine.stop();

  const fill = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("""INSERT INTO lines (conversation, kind, text, at, body)
  WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 1000)
  SELECT conversation, kind, 'Message number ' || n || ' of an ordinary length, about this and that.', at, body
  FROM lines, copies WHERE kind = 'person'""")
db.commit()`;
  execFileSync('python3', ['-c', fill, join(grown.home, 'ledger.sqlite')]);
  const [empty, large] = [await startTime(place(), model), await startTime(grown, model)];
  console.log(`start: ${empty} ms empty, ${large} ms with 100,000 messages and 10,000 tickets`);
  model.close();
}

const wanted = process.argv.slice(2);
for (const part of [plans, soak]) if (!wanted.length || wanted.includes(part.name)) await part();
