import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { delegate, KEY, openWindow, report, tool, until } from './support/window.mjs';

const cues = [];
const window = await openWindow({
  script: (request) => (request.isAssistant ? (cues.shift() ?? 'Done.') : report('Ferry fares to Naoshima rose 4%.')),
  env: { TZ: 'America/New_York' },
  files: {
    'trip.ics': [
      'BEGIN:VCALENDAR',
      'BEGIN:VEVENT\nUID:trip\nSUMMARY:Trip to Naoshima\nDTSTART;VALUE=DATE:20200101\nRRULE:FREQ=MONTHLY;BYMONTHDAY=20\nDURATION:P3D\nEND:VEVENT',
      'BEGIN:VTODO\nSUMMARY:Pack\nEND:VTODO',
      'END:VCALENDAR',
    ].join('\n'),
  },
});
after(() => window.close());

const thisMonth = () => new Date().toLocaleDateString('sv', { timeZone: 'America/New_York' }).slice(0, 7);

/** Checks the screen, and keeps a picture of it if SCREENSHOTS names a folder. */
async function inspect(name) {
  if (process.env.SCREENSHOTS) await window.screenshot(join(process.env.SCREENSHOTS, `${name}.png`));
  assert.deepEqual(await window.accessibilityFaults(), []);
}

async function chat(message, ...replies) {
  // A turn that is still going on in another chat would take the cues.
  await window.call('settle');
  cues.push(...replies);
  await window.press('New chat', 'nav');
  await window.say(message);
  await until('her calls', () => cues.length === 0);
}

/** Its buttons are faint for a moment, and axe must not see them change. */
async function prompt(words) {
  await window.find('#prompt', words);
  await window.find('#prompt button:not([aria-disabled])', 'Confirm');
}

async function open(page, part) {
  await window.press(page, 'nav');
  await window.find('main h1', page);
  if (part) await window.press(part, 'main');
}

/** Date and time fields take keys in an order that depends on the locale. */
async function set(label, value) {
  const enter = (field, value) => ((field.value = value), field.dispatchEvent(new Event('input', { bubbles: true })));
  await window.run(enter, await window.find('input', label), value);
}

const pickDay = (day) =>
  window.run((day) => [...document.querySelectorAll('td:not(.outside) button')][day - 1].click(), day);
const memories = async () => (await window.call('memories')).map(({ text }) => text);

test('a memory shows its source, and can be added, edited, found and deleted', async () => {
  await chat('I always want a window seat, and no coriander.', [
    tool('remember', { text: 'Always wants a window seat' }),
    tool('diary', { text: 'They are planning a trip. Ask whether the flights are booked.' }),
  ]);
  await open('Memory');
  await window.find('main p', 'Always wants a window seat');
  await window.press('Add an entry');
  await window.fill('What to remember', 'Is called <b>Ada</b>');
  await window.press('Part of my profile');
  await window.press('Save');
  await window.find('section:first-of-type p', 'Is called <b>Ada</b>');
  await window.press('Edit', 'section:first-of-type');
  await window.fill('What to remember', `Is called Ada, and lives in Porto${KEY.enter}`);
  await window.find('main p', 'lives in Porto');
  await window.gone('dialog');
  await inspect('memory');

  await window.fill('Find an entry', 'SEAT');
  await window.gone('main p', 'Porto');
  await window.press('You said');
  await window.find('header h1', 'I always want');
  await open('Memory');
  await window.press('Delete', 'section:last-of-type');
  await window.press('Delete', 'dialog');
  await window.find('main', 'Nothing remembered yet');
  assert.deepEqual(await memories(), ['Is called Ada, and lives in Porto']);
});

test('the diary can be read and cleared', async () => {
  await chat('My sister arrives on Friday.', tool('diary', { text: 'Their sister arrives on Friday.' }));
  await open('Memory', 'Diary');
  await window.find('main p', 'Their sister arrives');
  await inspect('diary');
  await window.press('Clear diary');
  await window.press('Delete', 'dialog');
  await window.find('main', 'The diary is empty');
});

test('a proposal shows its diff, is confirmed, and is reverted', async () => {
  const reason = 'You reached the daily limit three times this week.';
  await chat('Raise my limit.', tool('propose', { kind: 'setting', name: 'budget.daily_usd', text: '25', reason }));
  await prompt('+25');
  await inspect('proposal-prompt');
  await window.press('Confirm', '#prompt');
  await open('Memory', 'Proposals');
  await window.find('article', 'Applied');
  assert.equal((await window.call('settings')).budget.daily_usd, 25);
  await window.press('Show the change');
  await inspect('proposals');
  await window.press('Revert');
  await window.find('article', 'Reverted');
  assert.equal((await window.call('settings')).budget.daily_usd, 10);
});

test('search finds messages and reports in both languages, and leads to them', async () => {
  await chat(
    'What is the ferry to Naoshima now?',
    delegate({ task: 'Fares', role: 'analyst' }),
    'The ferry costs more.',
  );
  await window.find('main', 'The ferry costs more.');
  await chat('上海明天的天气怎么样？', '明天多云。');
  await window.keys('k', KEY.control);
  await window.fill('Search chats and reports', '天气');
  await window.find('mark', '天气');
  await window.fill('Search chats and reports', 'ferries');
  await window.find('main [role=status]', '3 results');
  await inspect('search');
  await window.press('Report by');
  await window.find('header h1', 'What is the ferry');
  await window.find('main', 'rose 4%');
});

test('a repeating event is made, and one of its times is moved and another deleted', async () => {
  await open('Calendar');
  const month = thisMonth();
  await pickDay(3);
  await window.press('New event');
  await window.fill('Title', 'Cello lesson');
  await set('Start time', '17:30');
  await window.choose('Repeat', 'Every week');
  await window.choose('Reminder', 'None');
  await window.fill('Place', 'Music school');
  await inspect('event');
  await window.press('Save');
  await window.find('main section button', 'Music school · Every week');
  assert.match(await window.text('main section button'), /5:30\sPM – 6:30\sPM/);

  await pickDay(10);
  await window.press('Cello lesson', 'main section');
  await set('Start date', `${month}-11`);
  await set('End time', '17:00');
  await window.find('dialog', 'The end is before the start.');
  await set('End time', '19:00');
  await window.press('Save');
  await window.find('main section', 'Nothing on this day');
  await pickDay(17);
  await window.press('Cello lesson', 'main section');
  await window.press('Delete', 'dialog');
  await window.find('dialog', 'Delete this event?');
  await window.press('Delete', 'dialog[aria-labelledby]:not(main *)');
  await window.find('main section', 'Nothing on this day');

  const [from, to] = ['01', '26'].map((day) => Date.parse(`${month}-${day}`));
  const { occurrences } = await window.call('agenda', { from, to });
  const shown = ({ start, starts_at, ends_at }) => `${start.slice(8, 16)} ${(ends_at - starts_at) / 60_000}`;
  assert.deepEqual(occurrences.map(shown), ['03T17:30 60', '11T17:30 90', '24T17:30 60']);
});

test('a dropped .ics file is imported, and the arrow keys move through the month', async () => {
  const drop = (paths) =>
    globalThis.__TAURI_INTERNALS__.invoke('plugin:event|emit', { event: 'tauri://drag-drop', payload: { paths } });
  await window.run(drop, [join(window.folder, 'trip.ics')]);
  await window.find('main', '1 event imported');
  await window.find('main', '"Pack": it is a to-do');
  await window.press('Close', 'main');
  await window.click('td [aria-pressed=true]');
  await window.keys(KEY.down);
  await window.find('main section button', 'Cello lesson');
  await inspect('calendar');
  await pickDay(22);
  await window.find('main section button', 'Trip to Naoshima');
  await pickDay(23);
  await window.find('main section', 'Nothing on this day');
});

test('a schedule is confirmed in the chat or made on its page, run, paused and deleted', async () => {
  const timing = { start: `${thisMonth()}-01T08:00`, repeat: 'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR' };
  await chat(
    'Every weekday at 8, check the fares.',
    tool('schedule', { action: 'add', task: 'Check the ferry fares', role: 'analyst', ...timing }),
  );
  await prompt('Every weekday');
  await inspect('schedule-prompt');
  await window.press('Confirm', '#prompt');
  await open('Calendar', 'Scheduled tasks');
  await window.find('article', 'Every weekday · 8:00');
  await window.press('Run now');
  await window.find('article button', 'Results');
  await window.call('settle');
  await window.press('Pause');
  await window.find('article', 'Paused');

  await window.press('New scheduled task');
  await window.fill('What to do', 'Draft my weekly letter to the family');
  await window.choose('Who does it', 'Declan Foley · Writer');
  await window.choose('Repeat', 'Every week');
  await window.press('May change files');
  await inspect('schedule-form');
  await window.press('Schedule it');
  await window.find('article', 'May change files in');
  await window.gone('dialog');
  await inspect('schedules');
  await window.press('Delete', 'article');
  await window.press('Delete', 'dialog');
  await window.gone('article', 'weekly letter');
  await window.press('Results');
  await window.find('header h1', 'Check the ferry fares');
});

test('a reminder rings by itself, outlasts a restart, and goes when closed', async () => {
  const start = new Date(Date.now() + 2000).toISOString();
  await chat('Remind me to call Mum.', tool('calendar', { action: 'add', title: 'Call Mum', start }));
  await window.find('[role=status]', 'Call Mum');
  await window.restart();
  await window.find('[role=status]', 'Call Mum');
  await inspect('reminder');
  await window.press('Close', '[role=status]');
  await window.gone('[role=status]', 'Call Mum');
});

test('the calendar reads well in Chinese, in the dark and in a narrow window', async () => {
  await window.call('set_setting', { path: ['window'], value: { language: 'zh', appearance: 'dark' } });
  await open('日历', '定时任务');
  await window.find('article', '每个工作日 · 08:00');
  await window.press('日程', 'main');
  const lastLesson = () =>
    [...document.querySelectorAll('td:not(.outside) button')].findLastIndex((day) => day.innerText.includes('Cello')) +
    1;
  await pickDay(await until('a lesson', () => window.run(lastLesson)));
  await window.resize(760, 760);
  await window.find('main section button', '每周');
  assert.ok(
    await window.run(() =>
      [...document.querySelectorAll('main .page')].every((page) => page.scrollWidth <= page.clientWidth),
    ),
  );
  await inspect('calendar-zh');
});
