// An image service is set up in Settings, and the illustrator's picture then shows on his card.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { delegate, openWindow, report, tool } from './support/window.mjs';

const picture = readFileSync(new URL('../../icons/128x128.png', import.meta.url));
const keys = [];
const service = createServer((request, response) => {
  keys.push(request.headers.authorization);
  response.end(JSON.stringify({ data: [{ b64_json: picture.toString('base64') }] }));
});
await once(service.listen(0, '127.0.0.1'), 'listening');

function script({ isAssistant, turn }) {
  if (isAssistant) return turn === 0 ? delegate({ role: 'illustrator', task: 'Paint a badge' }) : 'Noted.';
  if (turn === 0) return tool('generate_image', { prompt: 'A badge', output: 'badge.png' });
  return report('Painted.', { files: ['badge.png'] });
}

const window = await openWindow({ script });
after(() => window.close().finally(() => service.close().closeAllConnections()));
const config = () => readFileSync(join(window.home, 'config.toml'), 'utf8');

async function openSection() {
  await window.press('Settings');
  await window.press('Media and prices');
}

test('an image service is saved, with its key kept out of the settings file', async () => {
  await openSection();
  await window.click('[aria-label="Set up: Image service"]');
  await window.find('dialog', 'kept only until you quit');
  await window.fill('Address', `http://127.0.0.1:${service.address().port}/v1`);
  await window.fill('Model', 'painter');
  await window.fill('Price of one picture', '0.25');
  await window.fill('API key', 'secret-key');
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.press('Save', 'dialog');
  await window.find('main', 'painter · http');
  assert.match(config(), /usd_per_image = 0.25/);
  assert.doesNotMatch(config(), /secret-key/);
});

test('the illustrator paints with it, and the card shows the picture and its cost', async () => {
  await window.press('New chat');
  await window.chatInFolder('edits');
  await window.say('Make me a badge');
  await window.find('article[data-role=illustrator][data-status=done]', '$0.25');
  await window.call('settle');
  await window.gone('#streaming');
  await window.click('article[data-role=illustrator] [aria-expanded=false]');
  await window.find('article[data-role=illustrator] img[src^="data:image/png"]');
  assert.deepEqual(keys, ['Bearer secret-key']);
});

test('removing the service forgets its key too', async () => {
  await openSection();
  await window.click('[aria-label="Remove: Image service"]');
  await window.gone('main', 'painter');
  assert.deepEqual((await window.call('key_status', { names: ['media:images'] })).stored, []);
});
