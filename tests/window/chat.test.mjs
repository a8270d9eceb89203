import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gate, httpError, KEY, openWindow, until } from './support/window.mjs';

const hits = [];
const bait = createServer((request, response) => (hits.push(request.url), response.end()));
await once(bait.listen(0, '127.0.0.1'), 'listening');
const baitUrl = `http://127.0.0.1:${bait.address().port}`;

const HOSTILE = `<script>window.ran = 1</script>

<img src="${baitUrl}/tag" onerror="window.ran = 1"> <iframe src="${baitUrl}/frame"></iframe>

![a picture](${baitUrl}/picture) [run me](javascript:window.ran=1) [a file](file:///etc/hostname) &lt;b&gt; R&amp;D

<style>body { display: none }</style>

[a real link](${baitUrl}/link) The end.`;

const [rest, never] = [gate(), gate()];
let keyWorks = false;

function script({ last }) {
  if (last.includes('hostile')) return HOSTILE;
  if (last.includes('a table')) {
    return ['| Shop | Sales |\n|---|--:|\n| Harbour | 12 |\n\n```js\nconst total = 12;', rest, '\n```\n\n**重点：**完'];
  }
  if (last.includes('go on and on')) return ['Once upon a time', never];
  if (last.includes('use the key') && !keyWorks) return httpError(401, 'Incorrect API key provided');
  return keyWorks ? 'The key works now.' : 'Understood.';
}

// The system's way to open a link, replaced by one that only notes it.
const opener = '#!/bin/sh\necho "$@" >> "$HOME/opened"\n';
const window = await openWindow({ script, programs: { 'xdg-open': opener } });
after(() => (bait.close(), window.close()));
const count = (selector) => window.run((selector) => document.querySelectorAll(selector).length, selector);

/** Waits until her turn is over, so that nothing on the page moves. */
async function quiet() {
  await window.call('settle');
  await window.gone('#streaming');
}

async function say(text) {
  await quiet();
  await window.say(text);
  await window.find('.person', text);
}

test('the Enter that confirms a pinyin candidate never sends, and Shift+Enter makes a new line', async () => {
  await window.fill('Message Anwen', '你好');
  await window.run(() => {
    for (const ime of [{ isComposing: true, keyCode: 13 }, { keyCode: 229 }]) {
      const event = new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true, ...ime });
      document.getElementById('composer').dispatchEvent(event);
    }
  });
  await window.keys(KEY.enter, KEY.shift);
  assert.equal(await window.text('#composer'), '你好\n');
  await window.say('second line');
  await window.find('.assistant', 'Understood.');
  assert.equal(await window.text('.person p'), '你好\nsecond line');
  assert.equal(await count('.person'), 1);
});

test('tables and code render while they stream', async () => {
  await say('Show me a table');
  await window.find('#streaming td', 'Harbour');
  await window.find('#streaming pre .hljs-keyword', 'const');
  rest.open();
  await window.find('.assistant strong', '重点：');
  await quiet();
  await window.run(() => {
    const { clipboard } = navigator;
    const write = clipboard.writeText.bind(clipboard);
    clipboard.writeText = (text) => write(text).then(() => (globalThis.copied = true));
  });
  await window.press('Copy', '.code');
  await until('the copy', () => window.run(() => globalThis.copied));
  await window.click('#composer');
  await window.keys('v', KEY.control);
  await until('the pasted code', async () => (await window.text('#composer')) === 'const total = 12;');
  await window.fill('Message Anwen', ' ');
  await window.gone('[role=status] p', 'Copied');
  assert.deepEqual(await window.accessibilityFaults(), []);
});

test('markup in a reply stays text, loads nothing, and its links open outside', async () => {
  await say('Say something hostile');
  await window.find('.assistant', '<script>window.ran = 1</script>');
  await window.find('.assistant', '<b> R&D');
  assert.equal(await count('.prose :is(script, img, iframe, style, a:not([href^=http]))'), 0);
  await quiet();
  await window.click('.prose a', 'a real link');
  await until('the link to be handed over', () => window.read('opened') === `${baitUrl}/link\n`);
  assert.equal(await window.run(() => 'ran' in globalThis), false);
  assert.deepEqual(hits, []);
});

test('the page itself can load nothing from outside', async () => {
  const outcomes = await window.run(
    async (url) => [
      await Object.assign(new Image(), { src: url })
        .decode()
        .catch(() => 'blocked'),
      await fetch(url, { mode: 'no-cors' }).catch(() => 'blocked'),
    ],
    baitUrl,
  );
  assert.deepEqual([outcomes, hits], [['blocked', 'blocked'], []]);
});

test('her reply can be stopped', async () => {
  await say('Please go on and on');
  await window.find('#streaming', 'Once upon a time');
  await window.press('Stop the reply');
  await window.gone('#streaming');
  await until('the model call to be dropped', () => window.model.requests.at(-1).dropped);
});

test('a dropped file is attached and sent', async () => {
  const path = join(window.scratch, 'menu.txt');
  writeFileSync(path, 'Rye bread');
  const drop = { event: 'tauri://drag-drop', payload: { paths: [path] } };
  await window.run((drop) => globalThis.__TAURI_INTERNALS__.invoke('plugin:event|emit', drop), drop);
  await window.find('.composer', 'menu.txt');
  await say('What is on it?');
  await window.find('.person', 'menu.txt');
  await until('the model to hear of it', () => window.model.requests.at(-1).last.includes('menu.txt'));
});

test('the mode can be changed by keyboard', async () => {
  await quiet();
  await window.run((button) => button.focus(), await window.find('button', 'Permissions: Ask first'));
  await window.keys(KEY.enter);
  await window.find('[role=menu]');
  assert.deepEqual(await window.accessibilityFaults(), []);
  await window.keys(KEY.down + KEY.enter);
  await window.find('button', 'Permissions: Edit freely');
  assert.equal((await window.call('overview')).conversations[0].mode, 'edits');
});

test('a failed reply says what to do next, and can be tried again', async () => {
  await say('Now use the key');
  await window.find('.failure', 'The key was not accepted');
  await window.find('.failure button', 'Model settings');
  keyWorks = true;
  await window.press('Try again');
  await window.find('.assistant', 'The key works now.');
});

test('a long chat opens on its last page, and pages back to its first line', async () => {
  const [{ conversation }] = (await window.call('overview')).conversations;
  await window.run(async (conversation) => {
    for (let number = 0; number < 60; number++) {
      const command = { type: 'send', conversation, text: `Filler ${number}` };
      await globalThis.__TAURI_INTERNALS__.invoke('call', { command });
    }
  }, conversation);
  await window.find('.person', 'Filler 59');
  await quiet();
  await window.keys('n', KEY.control);
  await window.find('#starters');
  await window.press('你好', 'nav .entry > ');
  await window.find('.person', 'Filler 59');
  assert.equal(await count('.line'), 50);
  await until('the first line', async () => {
    await window.run(() => document.querySelector('.timeline section').scrollTo(0, 0));
    return window.has('.person', 'second line');
  });
});

test('a chat can be renamed and deleted', async () => {
  await window.press('Options for', 'header');
  await window.press('Rename');
  await window.fill('Name', `Bread${KEY.enter}`);
  await window.find('nav', 'Bread');
  await window.press('Options for', 'header');
  await window.press('Delete');
  await window.press('Delete', 'dialog');
  await window.find('#starters');
  assert.deepEqual((await window.call('overview')).conversations, []);
});
