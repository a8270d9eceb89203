// The engine's own benchmarks, through a real `retinue rpc` and a scripted model.
// Usage: node tests/bench/engine.mjs [plans|soak]... (Linux; RETINUE_BIN names another program than the release build)
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { delegate, scriptedModel } from '../window/support/model.mjs';

const program = resolve(process.env.RETINUE_BIN ?? 'target/release/retinue');
const root = mkdtempSync(join(tmpdir(), 'retinue-bench-'));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const UNCAPPED = '[budget]\ndaily_tokens = 1_000_000_000_000\n';

function start(name, model, config = '') {
  const [home, folder] = [join(root, name), join(root, 'folder')];
  for (const path of [home, folder]) mkdirSync(path, { recursive: true });
  writeFileSync(join(home, 'config.toml'), UNCAPPED + config);
  const env = { HOME: root, RETINUE_HOME: home, RETINUE_BASE_URL: model.url, RETINUE_MODEL: 'm', RETINUE_API_KEY: 'k' };
  const child = spawn(program, ['rpc', '--folder', folder, '--mode', 'auto'], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  /** Sends a command and returns the events up to `idle`, each with the time at which it came. */
  async function run(command) {
    child.stdin.write(JSON.stringify(command) + '\n');
    const events = [];
    while (events.at(-1)?.type !== 'idle')
      events.push({ ...JSON.parse((await lines.next()).value), came: performance.now() });
    const error = events.find(({ type }) => type === 'error');
    if (error) throw new Error(error.message);
    return events;
  }
  const open = async () =>
    (await run({ type: 'new_conversation', folder, id: 1 })).find(({ id }) => id).value.conversation;
  return { run, open, pid: child.pid, stop: () => once(child.stdin.end() && child, 'exit') };
}

function seeded(seed) {
  return (below) => (seed = (seed * 48271) % 2147483647) % below;
}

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
  const engine = start('plans', model, '[agents]\nmax_parallel = 16\n');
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

async function startTime(name, model) {
  const times = [];
  for (let repeat = 0; repeat < 21; repeat++) {
    const [began, engine] = [performance.now(), start(name, model)];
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
  const engine = start('large', model);
  async function footprint(label) {
    // Idle threads of the blocking pool leave after ten seconds.
    await sleep(11_000);
    const status = readFileSync(`/proc/${engine.pid}/status`, 'utf8');
    const field = (name) => Number(status.match(new RegExp(`${name}:\\s*(\\d+)`))[1]);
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
  const [code] = await once(
    spawn('python3', ['-c', fill, join(root, 'large/ledger.sqlite')], { stdio: 'inherit' }),
    'exit',
  );
  if (code) throw new Error('the messages could not be added');
  const [empty, large] = [await startTime('empty', model), await startTime('large', model)];
  console.log(`start: ${empty} ms empty, ${large} ms with 100,000 messages and 10,000 tickets`);
  model.close();
}

try {
  const benchmarks = { plans, soak };
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks))
    await benchmarks[name]();
} finally {
  rmSync(root, { recursive: true });
}
