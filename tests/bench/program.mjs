// The `retinue` program with a home of its own. RETINUE_BIN names another than the release build.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const program = resolve(process.env.RETINUE_BIN ?? 'target/release/retinue');
const scratch = mkdtempSync(join(tmpdir(), 'retinue-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

export const UNCAPPED = '[budget]\ndaily_tokens = 1_000_000_000_000\n';
export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
export const median = (values) => quantile(values, 0.5);
export const seeded = (seed) => (below) => (seed = (seed * 48271) % 2147483647) % below;
export const status = (pid, name) =>
  Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

export function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** A home and a folder to work in, which go when the script ends. */
export function place(config = UNCAPPED) {
  const root = mkdtempSync(join(scratch, 'place-'));
  const [home, folder] = [join(root, 'home'), join(root, 'folder')];
  put(join(home, 'config.toml'), config);
  mkdirSync(folder);
  return { root, home, folder };
}

export function retinue({ root, home, folder, env: more }, model, words, stdio = 'ignore') {
  const env = { HOME: root, RETINUE_HOME: home, RETINUE_BASE_URL: model.url, RETINUE_MODEL: 'm', RETINUE_API_KEY: 'k' };
  return spawn(program, words, { cwd: folder, env: { ...env, ...more, PATH: process.env.PATH }, stdio });
}

/** A `retinue rpc`. `run` sends a command and returns the events up to `idle`, each with the time at which it came. */
export function rpc(where, model) {
  const child = retinue(where, model, ['rpc', '--folder', '.', '--mode', 'auto'], ['pipe', 'pipe', 'ignore']);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function run(command) {
    child.stdin.write(JSON.stringify(command) + '\n');
    const events = [];
    while (events.at(-1)?.type !== 'idle')
      events.push({ ...JSON.parse((await lines.next()).value), came: performance.now() });
    const error = events.find(({ type }) => type === 'error');
    if (error) throw new Error(error.message);
    return events;
  }
  const call = async (type, args) => (await run({ type, ...args, id: 1 })).find(({ id }) => id === 1).value;
  const open = async () => (await call('new_conversation', { folder: where.folder })).conversation;
  return { run, call, open, pid: child.pid, stop: () => once(child.stdin.end() && child, 'exit') };
}
