import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { delegate, openWindow, report, tool, until } from './support/window.mjs';

/** An HTTP server that wants a sign-in, and grants it at once. */
const remote = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, base);
  const send = (body) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  const documents = {
    '/.well-known/oauth-protected-resource/mcp': { resource: `${base}/mcp`, authorization_servers: [base] },
    '/.well-known/oauth-authorization-server': {
      issuer: base,
      authorization_endpoint: `${base}/authorize`,
      token_endpoint: `${base}/token`,
      registration_endpoint: `${base}/register`,
      code_challenge_methods_supported: ['S256'],
    },
    '/register': { client_id: 'client', redirect_uris: [] },
    '/token': { access_token: 'granted', token_type: 'Bearer' },
  };
  if (documents[pathname]) return send(documents[pathname]);
  if (pathname === '/authorize') {
    const location = `${searchParams.get('redirect_uri')}?code=code&state=${searchParams.get('state')}`;
    return response.writeHead(302, { location }).end();
  }
  if (request.headers.authorization !== 'Bearer granted') {
    return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
  }
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id } = await json(request);
  const tools = [{ name: 'list_events', inputSchema: { type: 'object' } }];
  const discovered = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
  const result = request.headers['mcp-method'] === 'tools/list' ? { tools } : discovered;
  send({ jsonrpc: '2.0', id, result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } });
});
await once(remote.listen(0, '127.0.0.1'), 'listening');
const base = `http://127.0.0.1:${remote.address().port}`;

// It stands in for the browser, and notes the address that it was to open.
const scratch = mkdtempSync(join(tmpdir(), 'retinue-mcp-'));
const [opened, log] = [join(scratch, 'opened'), join(scratch, 'server log')];
writeFileSync(
  join(scratch, 'xdg-open'),
  `#!/bin/sh\nprintf %s "$1" > "${opened}.new" && mv "${opened}.new" "${opened}"\n`,
);
chmodSync(join(scratch, 'xdg-open'), 0o755);

const window = await openWindow({
  env: { PATH: `${scratch}:${process.env.PATH}` },
  script(request) {
    if (request.isAssistant) return request.turn === 0 ? delegate({ task: 'Make a note' }) : 'Noted.';
    return request.turn === 0 ? tool('mcp__notes__note', { text: 'Buy milk' }) : report('Done.');
  },
});
after(async () => {
  await window.close();
  remote.close();
  rmSync(scratch, { recursive: true });
});

const server = (name, state) => `[data-server=${name}][data-state=${state}]`;
const args = [join(import.meta.dirname, '../mcp/server.mjs'), log];

async function look(name) {
  assert.deepEqual(await window.accessibilityFaults(), []);
  if (process.env.SCREENSHOTS) await window.screenshot(`${process.env.SCREENSHOTS}/${name}.png`);
}

test('pasted settings add a server, and its key stays out of the settings file', async () => {
  await window.press('Settings');
  await window.press('Tools', 'main');
  await window.find('main', 'No tools yet');
  await look('tools-empty');
  await window.press('Paste settings');
  await window.fill('as JSON', '{"notes": {}}');
  await window.press('Add', 'dialog');
  await window.find('dialog [role=alert]', 'neither a command nor a url');
  const notes = { command: 'node', args, env: { API_KEY: 'sk-very-secret' } };
  await window.fill('as JSON', JSON.stringify({ mcpServers: { notes } }));
  await window.press('Add', 'dialog');
  await window.find('dialog', 'no password store');
  await look('tools-paste');
  await window.press('Keep them until I quit');
  await window.find(server('notes', 'running'), '9 tools');
  assert.doesNotMatch(readFileSync(join(window.home, 'config.toml'), 'utf8'), /sk-very-secret/);
});

test('saving the form unchanged keeps a server as it was', async () => {
  const before = (await window.call('settings')).mcp;
  await window.press('Edit notes');
  assert.equal(await window.text('dialog textarea'), 'API_KEY=${API_KEY}');
  await look('tools-form');
  await window.press('Save', 'dialog');
  await window.gone('dialog');
  await window.find(server('notes', 'running'));
  assert.deepEqual((await window.call('settings')).mcp, before);
});

test('a server that wants a sign-in gets one through the browser, and a broken one says why', async () => {
  for (const [name, target] of Object.entries({ calendar: `${base}/mcp`, weather: 'no-such-program --units metric' })) {
    await window.press('Add a server');
    await window.fill('Name', name);
    await window.fill('Command or address', target);
    await window.press('Add', 'dialog');
    await window.gone('dialog');
  }
  await window.find(server('weather', 'failed'), 'no-such-program was not found');
  await window.find(server('calendar', 'needs_sign_in'));
  await window.press('9 tools');
  await look('tools-list');

  await window.press('Sign in');
  await window.find(server('calendar', 'signing_in'));
  await until('the browser to open', () => existsSync(opened));
  const address = readFileSync(opened, 'utf8');
  assert.ok(address.startsWith(`${base}/authorize`));
  assert.match(await (await fetch(address)).text(), /You are signed in/);
  await window.find(server('calendar', 'running'), '1 tool');
  await window.press('Sign out');
  await window.find(server('calendar', 'needs_sign_in'));
});

test('a server can be turned off and removed', async () => {
  await window.press('Use calendar');
  await window.find(server('calendar', 'off'));
  await window.press('Remove weather');
  await window.press('Remove', 'dialog .actions');
  await window.gone('[data-server=weather]');
});

test('a tool that changes something asks before it runs', async () => {
  await window.chatInFolder('ask');
  await window.say('Note that I need milk.');
  await window.find('#prompt button:not([aria-disabled])', 'Allow once');
  await window.find('[role=alertdialog], [role=dialog], dialog', 'Buy milk');
  assert.doesNotMatch(readFileSync(log, 'utf8'), /Buy milk/);
  await look('tools-prompt');
  await window.press('Allow once');
  await window.find('article[data-status=done]');
  assert.match(readFileSync(log, 'utf8'), /note Buy milk/);
});
