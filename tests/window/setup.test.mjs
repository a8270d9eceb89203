// The first run, settings and the team page.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { httpError, KEY, openWindow, until } from './support/window.mjs';

const GOOD_KEY = 'sk-window-test-0123456789';
const script = ({ headers }) =>
  headers.authorization === `Bearer ${GOOD_KEY}` ? 'Glad to meet you.' : httpError(401, 'Incorrect API key');

/** A mirror that refuses the first model asked of it, and sends half of the next. */
let refused;
const mirror = createServer(({ url }, response) => {
  const [repository, file] = url.split('/resolve/main/');
  if (repository === (refused ??= repository)) return response.writeHead(403).end();
  if (file.endsWith('.json')) return response.end('{}');
  response.writeHead(200, { 'content-length': 2_000_000 });
  const trickle = setInterval(() => response.write(Buffer.alloc(1)), 100);
  response.on('close', () => clearInterval(trickle)).write(Buffer.alloc(1_000_000));
});
await once(mirror.listen(0, '127.0.0.1'), 'listening');

const window = await openWindow({ script, firstRun: true });
after(() => (mirror.close().closeAllConnections(), window.close()));
const settings = () => window.call('settings');

test('a refused download leads on to the next model, with progress and a pause', async (t) => {
  await window.find('h1', 'Welcome to Retinue');
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.press('Use the built-in model');
  const [first, second] = (await window.call('builtin_models')).filter(({ unfit }) => !unfit);
  if (!second) return t.skip('this machine has room for fewer than two models');
  await window.find('[data-model]');
  await window.press('Use a mirror');
  await window.fill('Mirror', `http://127.0.0.1:${mirror.address().port}`);
  await window.press('Download', `[data-model="${first.id}"]`);
  await window.find('[role=alert]', `${first.name} could not be downloaded`);
  await window.find('button', `Try ${second.name} instead`);
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.press(`Try ${second.name} instead`);
  await window.find('[role=progressbar][aria-valuenow="50"]');
  await window.press('Pause');
  await window.gone('[role=progressbar]');
  assert.equal(await window.has('[role=alert]'), false);
});

test('a wrong key is explained, and a right one ends the first run on three starter jobs', async () => {
  await window.press('Back');
  await window.press('Use my key');
  await window.choose('Service', 'Another compatible service');
  await window.fill('Address', window.model.url);
  await window.find('form', 'kept only until you quit');
  await window.fill('API key', 'wrong');
  await window.press('Connect');
  await window.find('[role=alert]', 'The key was not accepted');
  assert.deepEqual((await settings()).models.providers, {});
  assert.deepEqual(await window.accessibilityFaults(), []);

  await window.fill('API key', GOOD_KEY + KEY.enter);
  await window.find('#starters li:nth-child(3):last-child');
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.click('#starters button');
  await window.keys(KEY.enter);
  await window.find('.assistant', 'Glad to meet you.');
});

/** The web view's temporary files may go between the listing and the reading. */
function contents(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    if (error.code === 'ENOENT') return '';
    throw error;
  }
}

test('the key is in no file', () => {
  const files = readdirSync(window.scratch, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.ok(files.some(({ name }) => name === 'ledger.sqlite'));
  assert.deepEqual(
    files.filter(({ parentPath, name }) => contents(join(parentPath, name)).includes(GOOD_KEY)),
    [],
  );
});

test('a persona can be edited, and a specialist given a model of their own', async () => {
  await window.press('Team');
  await window.find('main', 'Ruth Adler');
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.press('Declan Foley');
  await window.press('Edit');
  await window.fill('Character', 'You write in limericks.');
  await window.press('Save');
  await window.find('.prose', 'You write in limericks.');
  assert.match((await window.call('team')).roles.find(({ id }) => id === 'writer').persona, /limericks/);

  await window.choose('Works with', 'Another model…');
  await window.fill('Model name', `cheaper${KEY.enter}`);
  await until('the choice', async () => (await settings()).models.roles.writer?.model === 'cheaper');
  await window.gone('.top[role=status] p');
  assert.deepEqual(await window.accessibilityFaults(), []);
});

test('a budget is saved as it was typed, and nonsense is refused', async () => {
  await window.press('Settings');
  await window.press('Spending');
  await window.fill('Most to spend', `lots${KEY.tab}`);
  await window.find('[role=alert]', 'Enter a number');
  await window.fill('Most to spend', `$1,5${KEY.tab}`);
  await until('the budget', async () => (await settings()).budget.ticket_usd === 1.5);
  assert.match(window.read('retinue/config.toml'), /ticket_usd = 1\.5/);
});

test('Chinese and the dark look are kept, and fit the smallest window', async () => {
  await window.press('General');
  await window.choose('Appearance', 'Dark');
  await window.choose('Language', '中文');
  await window.find('h1', '通用');
  await window.restart();
  await window.find('html[data-theme=dark][lang=zh-CN]', '我是安雯');
  await window.resize(480, 560);
  await window.keys(',', KEY.control);
  for (const section of ['模型', '花费', '权限', '通用']) {
    await window.press(section, 'main nav');
    await window.find('main section');
    assert.deepEqual(await window.accessibilityFaults(), [], section);
    const overflows = () => [...document.querySelectorAll('.page')].some((page) => page.scrollWidth > page.clientWidth);
    assert.equal(await window.run(overflows), false, section);
  }
});
