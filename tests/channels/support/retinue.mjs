// The real `retinue serve` with a home of its own and a scripted model, driven through an attached `retinue rpc`.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { until } from '../../window/support/driver.mjs';
import { scriptedModel } from '../../window/support/model.mjs';
import { SECRET } from './feishu.mjs';
import { TOKEN } from './github.mjs';

export { until };
export * from '../../window/support/model.mjs';

const program = resolve(process.env.RETINUE_CLI ?? `${process.env.CARGO_TARGET_DIR ?? 'target'}/debug/retinue`);

/** All that she has been told since she last spoke. */
export function unanswered({ body: { messages } }) {
  const since = messages.findLastIndex(({ role }) => role === 'assistant');
  return messages
    .slice(since + 1)
    .flatMap(({ role, content }) => (role === 'system' ? [] : content))
    .join('\n');
}

/** `channels` are the settings of those that it is to listen on. */
export async function startRetinue(script, channels = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'retinue-channels-')));
  const [home, folder, model] = [join(scratch, 'home'), join(scratch, 'Projects'), await scriptedModel(script)];
  mkdirSync(folder);
  const env = {
    PATH: process.env.PATH,
    HOME: scratch,
    RETINUE_HOME: home,
    RETINUE_BASE_URL: model.url,
    RETINUE_MODEL: 'scripted',
    RETINUE_KEY_CHANNEL_GITHUB: TOKEN,
    RETINUE_KEY_CHANNEL_FEISHU: SECRET,
  };
  const waiting = new Map();
  let [children, serial] = [[], 0];

  function launch(...words) {
    const child = spawn(program, words, { env, cwd: folder, stdio: ['pipe', 'pipe', 'ignore'] });
    children.push({ child, exited: once(child, 'exit') });
    return createInterface(child.stdout);
  }

  const retinue = {
    scratch,
    home,
    folder,
    model,
    async start() {
      await once(launch('serve'), 'line');
      launch('rpc', '--folder', '.').on('line', (line) => {
        const { type, id, value, message } = JSON.parse(line);
        waiting.get(id)?.[type === 'error' ? 1 : 0](type === 'error' ? new Error(message) : value);
      });
    },
    async kill() {
      const killed = children.splice(0);
      for (const { child } of killed) child.kill('SIGKILL');
      await Promise.all(killed.map(({ exited }) => exited));
    },
    restart: () => retinue.kill().then(retinue.start),
    call: (type, fields) =>
      new Promise((...ends) => {
        waiting.set(++serial, ends);
        children[1].child.stdin.write(`${JSON.stringify({ type, id: serial, ...fields })}\n`);
      }),
    /** Runs another `retinue` command. */
    run: (...words) =>
      new Promise((done) =>
        execFile(program, words, { env }, (error, stdout, stderr) => done({ code: error?.code ?? 0, stdout, stderr })),
      ),
    async configure(channel, value) {
      await retinue.call('set_setting', { path: ['channels', channel], value });
      await retinue.reaches(channel, 'listening');
    },
    reaches: (channel, kind) =>
      until(`${channel} to be ${kind}`, async () =>
        (await retinue.call('channels')).find((it) => it.channel === channel && it.state.kind === kind),
      ),
    /** The inbox's entry for the latest message with these words, once it has been decided on. */
    decided: (words, test = ({ decision }) => decision !== 'pending') =>
      until(`a decision on "${words}"`, async () => {
        const found = (await retinue.call('inbox', { all: true })).find(({ text }) => text.includes(words));
        return found && test(found) && found;
      }),
    card: async (ticket) => (await retinue.call('card', { ticket })).card,
    settle: () => retinue.call('settle', { conversation: null }),
    async close() {
      await retinue.kill();
      model.close();
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await retinue.start();
  for (const [channel, value] of Object.entries(channels)) await retinue.configure(channel, value);
  return retinue;
}
