import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { gate, openWindow, report, tool } from './support/window.mjs';

const lastOnes = gate();
let cured = false;

function script({ isAssistant, turn, brief }) {
  const batch = { task: 'Translate {file} into Spanish', role: 'translator', files: ['*.md'] };
  if (isAssistant) return turn === 0 ? tool('start_batch', batch) : 'Noted.';
  const number = Number(brief.match(/letter-(\d+)/)[1]);
  if (number === 3 && !cured) return tool('report', { status: 'failed', text: 'The file is in no language I know.' });
  const written = [tool('write_file', { path: `es/letter-${number}.md`, content: 'Hola' }), report('Translated.')];
  return number > 9 ? [lastOnes, ...written] : written;
}

const files = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`letter-${at + 1}.md`, 'Hello']));
const window = await openWindow({ script, files });
after(() => window.close());

test('a batch is one approval and one card, with progress, failed items and Retry', async () => {
  await window.chatInFolder('ask');
  await window.say('Translate all my letters');
  await window.find('#prompt', '12 items');
  const [{ prompt }] = (await window.call('overview')).prompts;
  await window.call('answer', { prompt, choice: 'once' });
  await window.find('article', '8 of 12 done');
  lastOnes.open();
  await window.find('article', 'The file is in no language I know.');
  await window.call('settle');
  await window.gone('#streaming');
  assert.deepEqual(await window.accessibilityFaults(), []);
  cured = true;
  await window.press('Retry failed items');
  await window.find('article', '12 of 12 done');
});
