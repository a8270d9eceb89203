// The window among other programs: a failed start, a second start, notifications, and an engine that is not its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { delegate, DESKTOP, openWindow, report, until } from './support/window.mjs';

function script({ isAssistant, turn }) {
  if (!isAssistant) return report('Twelve.');
  return turn ? 'Noted.' : delegate({ role: 'analyst', task: 'Count <b>loaves</b>', background: true });
}

const window = await openWindow({ script, config: '[budget]\ndaly_usd = 1\n' });
const children = [];
after(() => (children.forEach((child) => child.kill()), window.close()));

function start(program, ...args) {
  const child = spawn(program, args, {
    env: { ...window.env, DBUS_SESSION_BUS_ADDRESS: `unix:path=${window.scratch}/bus` },
  });
  children.push(child);
  child.said = '';
  for (const output of [child.stdout, child.stderr]) output.on('data', (text) => (child.said += text));
  return child;
}

test('a start that fails names the cause, and can be tried again', async () => {
  await window.find('[role=alert]', 'daly_usd');
  assert.deepEqual(await window.accessibilityFaults(), []);
  writeFileSync(join(window.home, 'config.toml'), '');
  await window.press('Try again');
  await window.find('#composer');
});

test('an ended task or a reminder raises a plain-text notification while the window is not in front', async () => {
  const monitor = start('dbus-monitor', 'member=Notify');
  await until('the monitor', () => monitor.said.includes('NameLost'));
  // The file picker takes the front. It is there once a notification gets through.
  await window.press('Attach files');
  const probe = () => globalThis.__TAURI_INTERNALS__.invoke('notify', { title: 'Probe', body: '' });
  await until('the picker', () => window.run(probe).then(() => monitor.said.includes('Probe')));
  const { conversation } = await window.call('new_conversation');
  await window.call('send', { conversation, text: 'How many?' });
  await until('the notification', () => /Tomasz Wilk has finished[^]*Count &lt;b>loaves/.test(monitor.said));

  const timing = { start: new Date().toISOString() };
  await window.call('save_event', { event: { title: 'Call Mum', timing, reminders: [0] } });
  await until('the reminder', () => /Reminder[^]*Call Mum/.test(monitor.said));
});

test('a second start leaves the work to the first', async () => {
  const [status] = await once(start(DESKTOP), 'exit');
  assert.equal(status, 0);
  assert.equal((await window.call('overview')).has_model, true);
});

test('when the engine it attached to goes away, the window starts its own and keeps the draft', async () => {
  await window.driver.kill();
  // The killed window may hold the ledger for a moment more.
  const server = await until('an engine of its own', async () => {
    const child = start(join(dirname(DESKTOP), 'retinue'), 'serve');
    return (await until('its first words', () => child.said)).includes('Serving') && child;
  });
  await window.start();
  await window.press('How many?', 'nav .entry > ');
  await window.fill('Message Anwen', 'And rolls');
  // The note goes by itself, so the page keeps what it showed.
  await window.run(() => {
    const notes = document.querySelector('.top[role=status]');
    globalThis.notes = '';
    new MutationObserver(() => (globalThis.notes += notes.innerText)).observe(notes, {
      childList: true,
      subtree: true,
    });
  });
  server.kill('SIGKILL');
  await until('the note', () => window.run(() => globalThis.notes.includes('Retinue is working here again')));
  await window.say('?');
  await window.find('.person', 'And rolls?');
  await window.find('article[data-status=done]', 'Count <b>loaves</b>');
});
