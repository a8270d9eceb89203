// A first run with no key, for real: it downloads the smallest built-in model, which then does a starter job.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';

process.env.WINDOW_PATIENCE_MS ??= '900000';
process.env.WEBKIT_DISABLE_COMPOSITING_MODE = '1';
const { KEY, openWindow, until } = await import('./support/window.mjs');

const network = Object.entries(process.env).filter(([name]) => /^(SSL_CERT_|HF_ENDPOINT)|_proxy$/i.test(name));
const window = await openWindow({ firstRun: true, env: Object.fromEntries(network) });
after(() => window.close());

test('the first run leads to a chat on the built-in model, whose team writes a file', async () => {
  await window.press('Use the built-in model');
  await window.press('Download', '[data-model="smollm2-360m"]');
  await window.find('#starters li:nth-child(3), [role=alert]');
  assert.ok(await window.has('#starters'), await window.text('main'));
  await window.click('#starters button');
  await window.keys(KEY.enter);
  await until('the task to end', async () => {
    if (await window.has('#prompt')) await window.press('Allow once');
    return window.has('article:is([data-status=done], [data-status=failed], [data-status=waiting]), .failure');
  });
  assert.ok(await window.has('article[data-status=done]'), await window.text('main'));
  const [folder] = (await window.call('overview')).conversations[0].folders;
  assert.match(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'), /\w+ \w+/);
});
