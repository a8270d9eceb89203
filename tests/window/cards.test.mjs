// What a card offers in each state, and the prompts behind it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { delegate, KEY, openWindow, report, tool, until } from './support/window.mjs';

const PHOTOS = Array.from({ length: 1000 }, (_, number) => `photo-${number}.txt`);

/** A tenth of a second of silence. */
function wav() {
  const header = '52494646 44030000 57415645 666d7420 10000000 01000100 401f0000 401f0000 01000800 64617461 20030000';
  return Buffer.concat([Buffer.from(header.replaceAll(' ', ''), 'hex'), Buffer.alloc(800, 128)]);
}

const picture = readFileSync('icons/128x128.png');
const SHOWN = { 'a.png': picture, 'b.png': picture, 'sales.csv': 'shop,sales\nHarbour,12\n', 'hello.wav': wav() };

const PLANS = {
  'plan a brief': [
    { id: 'r', role: 'researcher', task: 'Find the facts' },
    { role: 'writer', task: 'Write the brief', after: ['r'] },
  ],
  'try twice': [{ role: 'novelist', task: 'Fail once' }],
  'show files': [{ role: 'illustrator', task: 'Hand over files' }],
  'sort photos': [{ task: 'Sort the photos' }],
};

const WORK = {
  'Write the brief': [report('The brief is written.')],
  'Find the facts': [tool('report', { status: 'blocked', text: 'Which **year**?' }), report('It rained.')],
  'Fail once': [
    tool('report', { status: 'failed', text: 'The plot fell apart.' }),
    report('Mended.'),
    report('Shortened.'),
  ],
  'Hand over files': [report('Here they are.', { files: Object.keys(SHOWN) })],
  'Sort the photos': [
    tool('move_files', { moves: PHOTOS.map((name) => ({ from: `photos/${name}`, to: `photos/2026/${name}` })) }),
    report('Sorted.'),
  ],
};

function script({ isAssistant, brief, last, turn, afterTool, body }) {
  if (/You are Ruth Adler/.test(JSON.stringify(body.messages[0]))) return report('Nothing is amiss.');
  if (!isAssistant) return Object.entries(WORK).find(([task]) => brief.includes(task))[1][turn];
  const plan = !afterTool && Object.entries(PLANS).find(([request]) => last.includes(request))?.[1];
  return plan ? delegate(...plan.map((task) => ({ ...task, background: true }))) : 'Noted.';
}

const files = { ...SHOWN, ...Object.fromEntries(PHOTOS.map((name) => [`photos/${name}`, name])) };
const window = await openWindow({
  script,
  files,
  programs: { 'xdg-open': '#!/bin/sh\necho "$@" >> "$HOME/opened"\n' },
});
after(() => window.close());
const card = (role, status = '') => `article[data-role=${role}]${status && `[data-status=${status}]`}`;

async function ask(request) {
  await window.call('settle');
  await window.chatInFolder();
  await window.say(request);
}

/** Waits until her replies no longer move the cards. */
async function quiet() {
  await window.call('settle');
  await window.gone('#streaming');
}

test('a queued card says whom it waits for, a question is answered on its card, and the review sits under it', async () => {
  await ask('plan a brief');
  await window.find(card('writer', 'queued'), 'Waiting for Noor Haddad’s result');
  await window.find(`${card('researcher', 'waiting')} strong`, 'year');
  await quiet();
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.fill('Answer Noor Haddad', `2026${KEY.enter}`);
  await window.find(card('writer', 'done'));
  await window.find(`${card('researcher', 'done')} + .review ${card('reviewer', 'done')}`);
  await window.find('.plan', '2 of 2 done');
});

test('a failed task says why, and can be retried and followed up', async () => {
  await ask('try twice');
  await window.find(card('novelist', 'failed'), 'The plot fell apart.');
  await quiet();
  await window.press('Try again');
  await window.find(card('novelist', 'done'));
  await quiet();
  await window.click(`${card('novelist', 'done')} [aria-expanded=false]`);
  await window.fill('Follow up with', `Make it shorter${KEY.enter}`);
  await window.find('.report', 'Shortened.');
  await window.find(card('novelist'), 'Make it shorter');
});

test('pictures, tables and sound have previews, and open outside', async () => {
  await ask('show files');
  await window.find(card('illustrator', 'done'));
  await quiet();
  await window.click(`${card('illustrator', 'done')} [aria-expanded=false]`);
  await until('a thumbnail', () => window.run(() => document.querySelector('.thumbnail img')?.naturalWidth > 0));
  await until('the sound', async () => window.run((audio) => audio.duration > 0, await window.find('audio')));
  await window.press('sales.csv', '.file');
  await window.find('.preview td', 'Harbour');
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.press('b.png', '.pictures');
  await window.find('dialog img');
  await window.press('Open', 'dialog');
  await until('the file to be handed over', () => window.read('opened').includes('b.png'));
  await window.keys(KEY.escape);
  await window.gone('dialog');
});

test('a thousand moves are one prompt, whose lasting choice can be taken back', async () => {
  await ask('sort photos');
  await window.find('#prompt', 'Helper wants to move 1,000 files');
  await window.find('#prompt button', '950 left');
  await window.press('Settings');
  await window.press('Always in this folder', '#prompt');
  await window.gone('#prompt');
  await window.call('settle');
  await window.press('Permissions', 'main nav');
  await window.find('main section', 'Move files');
  assert.equal(readdirSync(`${window.folder}/photos/2026`).length, 1000);
  await window.press('Take back');
  await window.find('main', 'Nothing yet');
  assert.deepEqual(await window.call('allowances'), []);
});
