// Starts the real window under WebKitWebDriver, and speaks the little of the protocol that the tests need.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = Number(process.env.WINDOW_PATIENCE_MS ?? 60_000);

/** Waits until `check` gives something true, and returns it. `what` names it when time runs out. */
export async function until(what, check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(50);
  }
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The living processes of a group, each with its name and the fields of its `stat` from the state on. */
export function processesOf(group) {
  return readdirSync('/proc')
    .filter(Number)
    .flatMap((pid) => {
      try {
        const [, name, rest] = /\((.*)\) (.*)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
        const fields = rest.split(' ');
        const isDead = fields[0] === 'Z' && fields[17] === '1';
        return Number(fields[2]) === group && !isDead ? [{ pid, name, fields }] : [];
      } catch {
        // It ended while it was being read.
        return [];
      }
    });
}

/** A session bus that starts no services, so that no keyring, portal or tray of the machine takes part. */
function privateBus(scratch) {
  const path = join(scratch, 'bus.conf');
  const rules = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  const listen = `<listen>unix:path=${join(scratch, 'bus')}</listen>`;
  writeFileSync(
    path,
    `<busconfig><type>session</type>${listen}<policy context="default">${rules}</policy></busconfig>`,
  );
  return `--config-file=${path}`;
}

export async function startDriver(binary, scratch, env) {
  const port = await freePort();
  const command = [privateBus(scratch), '--', 'WebKitWebDriver', '--host=127.0.0.1', `--port=${port}`];
  const child = spawn('dbus-run-session', command, {
    env: { ...env, TAURI_WEBVIEW_AUTOMATION: 'true' },
    detached: true,
    stdio: ['ignore', 'ignore', process.env.WINDOW_LOG ? 'inherit' : 'ignore'],
  });
  const exited = once(child, 'exit');
  function kill() {
    process.off('exit', kill);
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    // The window holds the ledger's lock until it is dead too.
    return exited.then(() => until('the window to end', () => processesOf(child.pid).length === 0));
  }
  process.on('exit', kill);

  async function send(method, path, body) {
    const options = { method, body: body && JSON.stringify(body), signal: AbortSignal.timeout(2 * PATIENCE_MS) };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, options);
    const { value } = await response.json();
    if (!response.ok)
      throw Object.assign(new Error(`${path}: ${value.error}: ${value.message}`), { code: value.error });
    return value;
  }

  await until('the driver', () => send('GET', '/status').catch(() => false));
  const startedAt = Date.now();
  const alwaysMatch = { 'webkitgtk:browserOptions': { binary, args: [] }, timeouts: { script: PATIENCE_MS } };
  const { sessionId } = await send('POST', '/session', { capabilities: { alwaysMatch } }).catch(async (error) => {
    await kill();
    throw error;
  });
  return {
    /** The process group of the window and its web view. */
    group: child.pid,
    startedAt,
    get: (path) => send('GET', `/session/${sessionId}${path}`),
    post: (path, body = {}) => send('POST', `/session/${sessionId}${path}`, body),
    kill,
  };
}
