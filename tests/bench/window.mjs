// The window's figures, beside an empty Tauri window's. Name parts to run only those: start, open, pages, typing.
//
//   cargo build --release --workspace --bin retinue-desktop --example empty_window
//   RETINUE_DESKTOP=target/release/retinue-desktop tests/window/run tests/bench/window.mjs
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processesOf } from '../window/support/driver.mjs';
import { delegate, DESKTOP, gate, openWindow, report, until } from '../window/support/window.mjs';
import { calendar, picture, times, words } from './inputs.mjs';
import { median, quantile } from './program.mjs';

// A virtual display has no GPU, and compositing in software would be most of every figure.
process.env.WEBKIT_DISABLE_COMPOSITING_MODE = '1';

const print = (name, words) => console.log(`${name.padEnd(34)}${words}`);

/** The memory and CPU time of the program and its web view, without the driver or a passing helper. */
function usage(window) {
  const total = { mebibytes: 0, cpuMs: 0 };
  for (const { pid, name, fields } of processesOf(window.driver.group)) {
    if (/^(dbus|WebKitWebDriver|retinue-doc)/.test(name)) continue;
    total.cpuMs += (Number(fields[11]) + Number(fields[12])) * 10;
    total.mebibytes += /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1] / 1024;
  }
  return total;
}

async function using(options, work) {
  const window = await openWindow(options);
  return work(window).finally(() => window.close());
}

/** The first paint has the message box, focused. The sidebar and the faces follow at the mark `attached`. */
async function start() {
  const RUNS = 41;
  const binaries = { Retinue: DESKTOP, empty: join(dirname(DESKTOP), 'examples/empty_window') };
  const moment = (name) => performance.timeOrigin + performance.getEntriesByName(name)[0]?.startTime;
  const sides = [];
  for (const [name, binary] of Object.entries(binaries)) {
    const window = await openWindow({ binary });
    await window.driver.kill();
    sides.push({ name, window, usable: [], whole: [] });
  }
  // In turns, so that a change in the machine's speed meets both.
  for (let run = 0; run < RUNS; run++) {
    for (const { name, window, usable, whole } of sides) {
      await window.start();
      const since = async (mark) => (await until(mark, () => window.run(moment, mark))) - window.driver.startedAt;
      usable.push(await since('first-contentful-paint'));
      if (name === 'Retinue') whole.push(await since('attached'));
      await window.driver.kill();
    }
  }
  for (const side of sides) {
    const { name, window, usable, whole } = side;
    await window.start();
    // The message box starts with the focus, and its blinking caret is the system's work.
    await window.run(() => document.activeElement.blur());
    await sleep(3000);
    const before = usage(window);
    await sleep(5000);
    const after = usage(window);
    await window.close();
    side.mebibytes = after.mebibytes;
    const rest = whole.length ? `, whole at ${median(whole).toFixed(0)} ms` : '';
    print(`start, ${name}`, `${median(usable).toFixed(0)} ms${rest} (medians of ${RUNS})`);
    print(`idle, ${name}`, `${after.mebibytes.toFixed(0)} MiB PSS, ${after.cpuMs - before.cpuMs} ms of CPU in 5 s`);
  }
  const [ours, empty] = sides;
  const ratio = median(ours.usable) / median(empty.usable);
  print('against empty', `${ratio.toFixed(2)}x the start, ${(ours.mebibytes - empty.mebibytes).toFixed(0)} MiB more`);
}

const SEED_LINES = `
import sqlite3, sys
path, conversation, count = sys.argv[1:]
text = "A message with **some** weight, a [link](https://example.com) and a list:\\n\\n- one\\n- two"
body = '{"attachments": [], "tickets": [], "unverified": [], "failure": null}'
rows = [(conversation, ("person", "assistant")[n % 2], text, n, body) for n in range(int(count))]
with sqlite3.connect(path) as ledger:
    ledger.executemany("INSERT INTO lines (conversation, kind, text, at, body) VALUES (?, ?, ?, ?, ?)", rows)`;

async function timeOpening(button) {
  const startedAt = performance.now();
  button.click();
  do await new Promise(requestAnimationFrame);
  while (document.querySelectorAll('.line').length < 50);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - startedAt;
}

function open() {
  return using({}, async (window) => {
    const taken = { 100: [], 10000: [] };
    for (const count of Object.keys(taken)) {
      const { conversation } = await window.call('new_conversation');
      await window.call('update_conversation', { conversation, title: `${count} messages` });
      execFileSync('python3', ['-c', SEED_LINES, join(window.home, 'ledger.sqlite'), conversation, count]);
    }
    for (let run = 0; run < 7; run++) {
      for (const [count, runs] of Object.entries(taken)) {
        await window.press('New chat');
        runs.push(await window.run(timeOpening, await window.find('nav button', `${count} messages`)));
      }
    }
    for (const [count, runs] of Object.entries(taken)) print(`open ${count} messages`, `${median(runs).toFixed(0)} ms`);
  });
}

async function timePage(button, words) {
  const startedAt = performance.now();
  button.click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector('main').textContent.includes(words));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - startedAt;
}

/** From the click to the frame with its content, the first time that each page is opened. */
async function pages() {
  for (const count of [20, 10_000]) {
    await using({ files: { 'events.ics': calendar(count) } }, async (window) => {
      await window.call('import_calendar', { path: join(window.folder, 'events.ics') });
      const remember = async (texts) => {
        const save = (text) => ({ command: { type: 'save_memory', text, profile: false } });
        await Promise.all(texts.map((text) => globalThis.__TAURI_INTERNALS__.invoke('call', save(text))));
      };
      for (let at = 0; at < count; at += 20)
        await window.run(
          remember,
          times(20, (n) => `Note ${at + n}: ${words(12)}`),
        );
      for (const [page, shown] of Object.entries({
        Calendar: ':00',
        Memory: 'Note ',
        Team: 'Tomasz',
        Settings: 'Language',
      })) {
        const ms = await window.run(timePage, await window.find('nav button', page), shown);
        print(`${page}, ${count} entries`, `${ms.toFixed(0)} ms`);
      }
    });
  }
}

/** From each key press, as the system stamped it, to the end of the frame that shows it. */
async function typeAndTime(window, name) {
  await window.run(() => {
    const composer = document.getElementById('composer');
    composer.select();
    globalThis.delays = [];
    composer.onkeydown = ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => globalThis.delays.push(performance.now() - timeStamp)));
    composer.focus();
  });
  const before = { at: Date.now(), ...usage(window) };
  for (const letter of 'the quick brown fox jumps over the lazy dog and runs far away') {
    await Promise.all([window.keys(letter), sleep(70)]);
  }
  const load = (100 * (usage(window).cpuMs - before.cpuMs)) / (Date.now() - before.at);
  const delays = await window.run(() => globalThis.delays);
  const [middle, slow] = [0.5, 0.95].map((share) => quantile(delays, share).toFixed(0));
  print(`typing, ${name}`, `p50 ${middle} ms, p95 ${slow} ms, ${load.toFixed(0)}% of a core`);
}

function typing() {
  const PARAGRAPH = `${'Some **plain** words go on here, '.repeat(10)}\n\n`;
  const names = Array.from({ length: 50 }, (_, number) => `picture-${number}.png`);
  const bytes = picture();
  let scene;
  async function* endless(opening) {
    yield opening;
    for (let word = 0, mine = scene; scene === mine; word++) yield await sleep(20, word % 60 ? 'word ' : '\n\n');
    await gate();
  }
  function script({ isAssistant, turn }) {
    if (!isAssistant) return scene === 'pictures' ? report('Painted.', { files: names }) : endless('Working. ');
    if (scene === 'reply') return endless(`${PARAGRAPH.repeat(834)}Caught up. `);
    const tasks = Array.from({ length: scene === 'cards' ? 16 : 1 }, (_, number) => ({ task: `Task ${number}` }));
    return turn ? 'On it.' : delegate(...tasks.map((task) => ({ ...task, read_only: true, background: true })));
  }
  const expandAll = () => document.querySelectorAll('.summary[aria-expanded=false]').forEach((head) => head.click());
  const files = Object.fromEntries(names.map((name) => [name, bytes]));
  return using({ script, files, config: '[agents]\nmax_parallel = 16\n' }, async (window) => {
    async function begin(next, selector, words) {
      await window.call('abort_all');
      await window.chatInFolder();
      scene = next;
      await window.say('Go');
      await window.find(selector, words);
    }
    await typeAndTime(window, 'at rest');
    await begin('cards', '.plan li:nth-child(16) [data-status=working]');
    await typeAndTime(window, '16 cards streaming');
    await window.run(expandAll);
    await window.find('.live');
    await window.run(() => document.querySelector('.plan').scrollIntoView());
    await typeAndTime(window, 'all 16 expanded');
    await begin('reply', '#streaming .prose > :last-child', 'word');
    await typeAndTime(window, '50,000-word reply');
    await begin('pictures', 'article[data-status=done]');
    await window.run(expandAll);
    await window.find('.thumbnail');
    await typeAndTime(window, '50 pictures loading');
  });
}

const wanted = process.argv.slice(2);
for (const part of [start, open, pages, typing]) if (!wanted.length || wanted.includes(part.name)) await part();
