// The main job, from one request to her unprompted word, as one story in one window.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { delegate, gate, KEY, openWindow, report, tool, until } from './support/window.mjs';

const gates = { result: gate(), translator: gate(), writer: gate(), never: gate() };
const TASKS = { analyst: 'Total the sales', translator: 'Translate the notes', writer: 'Draft the letter' };
const writes = (path) => tool('write_file', { path, content: `The text of ${path}\n` });

function script({ isAssistant, brief, last, turn }) {
  if (isAssistant) {
    if (last.includes('Translated 12 lines')) return 'The notes are in French: 12 lines, in 97.5 minutes.';
    if (turn > 0) return 'Noted.';
    return delegate(
      { role: 'analyst', task: TASKS.analyst, background: true },
      { role: 'translator', task: TASKS.translator, background: true, writes: ['notes.md'] },
      { role: 'writer', task: TASKS.writer, background: true, writes: ['letter.md'] },
    );
  }
  if (brief.includes(TASKS.analyst)) return ['Adding up **March**', gates.never];
  if (brief.includes(TASKS.translator)) {
    if (turn > 0) return [gates.result, report('Translated 12 lines.', { files: ['notes.md'] })];
    return ['Reading the notes', gates.translator, ' closely.', writes('notes.md')];
  }
  if (turn === 0) return ['Finding the tone', gates.writer, writes('letter.md')];
  return report('The letter is not saved.');
}

const window = await openWindow({ script, files: { 'notes.md': 'Notes\n', 'letter.md': 'Dear\n' } });
after(() => window.close());
const card = (role, status = '') => `article[data-role=${role}]${status && `[data-status=${status}]`}`;
const onDisk = (name) => readFileSync(join(window.folder, name), 'utf8');

test('a request fans out to three specialists, whose cards stream and expand', async () => {
  await window.chatInFolder();
  await window.say('Get the spring mailing ready');
  for (const role of Object.keys(TASKS)) await window.find(card(role, 'working'), TASKS[role]);
  await window.find('#activity', '3 running');
  assert.equal(await window.has('main', 'Adding up'), false, 'cards start collapsed');

  await window.click(`${card('analyst')} [aria-expanded=false]`);
  await window.find(`${card('analyst')} strong`, 'March');
  await window.click(`${card('translator')} [aria-expanded=false]`);
  await window.find(card('translator'), 'Reading the notes');
});

test('one is stopped by a click while the others go on', async () => {
  await window.press('Stop', card('analyst'));
  await window.find(card('analyst', 'aborted'), 'Stopped');
  const request = window.model.requests.find(({ isAssistant, brief }) => !isAssistant && brief.includes(TASKS.analyst));
  await until('its model call to be dropped', () => request.dropped);
  await window.find('#activity', '2 running');
  assert.ok((await window.has(card('translator', 'working'))) && (await window.has(card('writer', 'working'))));
});

test('a prompt takes no keystroke from the composer, and an allowed write lands on disk', async () => {
  await window.click('#composer');
  await window.keys('half a ');
  gates.translator.open();
  await window.find('#prompt', 'Inês Lei wants to edit 1 file');
  await window.find('#prompt .added', 'The text of notes.md');
  await window.find('#prompt button:not([aria-disabled])', 'Allow once');
  await window.keys('thought ');
  assert.equal(await window.text('#composer'), 'half a thought ');
  assert.equal(onDisk('notes.md'), 'Notes\n');
  assert.match(await window.text('[role=timer]'), /^[12]:\d\d$/);
  assert.deepEqual(await window.accessibilityFaults(), []);

  await window.keys('.', KEY.control);
  assert.equal(await window.run(() => document.activeElement.id), 'prompt');
  await window.press('Allow once');
  await until('the write', () => onDisk('notes.md') === 'The text of notes.md\n');
});

test('a prompt that times out writes nothing, and its card offers to ask again', async () => {
  await window.call('set_setting', { path: ['permissions', 'timeout_seconds'], value: 2 });
  gates.writer.open();
  await window.find(card('writer', 'waiting'), 'Nobody answered');
  await window.gone('#prompt');
  await window.find(`${card('writer')} button`, 'Ask again');
  assert.equal(onDisk('letter.md'), 'Dear\n');
});

test('a background result makes her speak unprompted, with its source and her invented figure marked', async () => {
  await window.gone('#streaming');
  gates.result.open();
  await window.find('.assistant', 'The notes are in French');
  assert.equal(await window.run(() => document.querySelectorAll('.person').length), 1);
  assert.match(await window.text('.assistant mark'), /^97\.5/);
  await window.press('Inês Lei', '.assistant');
  await window.find(`${card('translator', 'done')} .report`, 'Translated 12 lines.');
  await window.find(`${card('translator')} .preview`, 'The text of notes.md');
  assert.deepEqual(await window.accessibilityFaults(), []);
});

test('Undo puts the file back', async () => {
  await window.press('Undo', card('translator'));
  await window.press('Undo', 'dialog');
  await window.find(`${card('translator')} .changes`, 'Undone');
  assert.equal(onDisk('notes.md'), 'Notes\n');
});

test('the debug panel lists each call with its request, and an unknown price as unknown', async () => {
  await window.find('#activity', 'Today cost unknown');
  await window.keys('d', KEY.control);
  await window.press('Inês Lei', 'aside');
  await window.find('aside pre', TASKS.translator);
  await window.find('aside', '3,200 in (0 cached) · 450 out');
  assert.deepEqual(await window.accessibilityFaults(), []);
});

test('after a crash the waiting task is still there, and Stop all ends it', async () => {
  await window.restart();
  await window.click('#activity', '1 waiting for you');
  await window.find('aside', TASKS.writer);
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.press('Stop all');
  await window.find('aside', 'Nobody is at work');
});
