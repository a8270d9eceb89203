// A newcomer with no mouse and the smallest window: the first run, one job, then every page in Chinese and the dark.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { delegate, KEY, openWindow, report, tool, until } from './support/window.mjs';

const END = '\uE010';

function script({ isAssistant, brief, last, turn }) {
  if (isAssistant) {
    if (last.includes('The poem is written')) return 'Your poem is ready.';
    return turn ? 'On it.' : delegate({ role: 'writer', task: 'Write a poem', background: true });
  }
  if (!brief.includes('Write a poem')) return 'Hello.';
  return turn ? report('The poem is written.') : tool('write_file', { path: 'poem.md', content: 'Roses\n' });
}

const window = await openWindow({ script, firstRun: true });
after(() => window.close());

/** Runs in the page. */
function isFocused(selector, words) {
  const { activeElement: node } = document;
  return node.matches(selector) && (node.ariaLabel ?? (node.labels?.[0] ?? node).innerText).includes(words);
}
const focusIsOn = (selector, words = '') =>
  until(`the focus on ${selector} ${words}`, () => window.run(isFocused, selector, words));

/** Presses Tab until the control has the focus, then types. */
async function use(selector, words, keys = KEY.enter) {
  await window.find(selector, words);
  for (let presses = 0; !(await window.run(isFocused, selector, words)); presses++) {
    assert.ok(presses < 60, `Tab never reaches ${words}`);
    await window.keys(KEY.tab);
  }
  await window.keys(keys);
}

async function assertSound(screen) {
  const tooWide = await window.run(() =>
    [...document.querySelectorAll('body, main nav, .page, .timeline section')]
      .filter((node) => node.scrollWidth > node.clientWidth)
      .map((node) => node.className),
  );
  assert.deepEqual([screen, tooWide, await window.accessibilityFaults()], [screen, [], []]);
}

test('the first run ends in the message box', async () => {
  await window.resize(480, 480);
  await use('button', 'Use my key');
  await use('select', 'Service', END);
  await use('input', 'Address', window.model.url + KEY.enter);
  await focusIsOn('#composer');
});

test('a job is asked for, allowed, read and undone, and the keyboard never loses its place', async () => {
  await window.keys(`A poem, please${KEY.enter}`);
  await window.find('#prompt button:not([aria-disabled])', 'Allow once');
  await window.keys('j', KEY.control);
  await window.find('aside', 'Write a poem');
  assert.equal(await window.has('#prompt button', 'Allow once'), false, 'a request under a panel cannot be answered');
  await window.keys('.', KEY.control);
  await focusIsOn('#prompt');
  await use('#prompt button:not([aria-disabled])', 'Allow once');
  await focusIsOn('#composer');
  await window.find('.assistant', 'Your poem is ready.');
  await window.call('settle');
  const [{ folders }] = (await window.call('overview')).conversations;
  const path = `${folders[0].slice(window.scratch.length)}/poem.md`;
  assert.equal(window.read(path), 'Roses\n');

  await use('article button', 'Write a poem');
  await use('article button', 'Undo');
  await use('dialog button', 'Undo');
  await window.find('.changes', 'Undone');
  await focusIsOn('.changes *');
  assert.equal(window.read(path), '');
});

test('every page and setting fits, in Chinese and the dark', async () => {
  await window.keys(',', KEY.control);
  await focusIsOn('main nav button', 'General');
  await use('select', 'Language', END);
  await use('select', '外观', END);
  await window.find('html[data-theme=dark][lang=zh-CN]');

  // Each screen, with words that show only once it has loaded.
  const settings = {
    通用: '快捷键',
    模型: 'SmolLM2',
    图片: '尚未设置',
    网页搜索: '内网站点',
    工具: '还没有工具',
    渠道: '连接飞书',
    花费: '今日已用',
    权限: '暂时没有',
  };
  const pages = [
    ['搜索', '查找说过的话'],
    ['收件箱', '还没有消息'],
    ['日历', '这一天没有安排', { 定时任务: '还没有定时任务' }],
    ['记忆', '还没有任何记忆', { 日记: '日记还是空的', 提议: '还没有提议' }],
    ['团队', '研究员', { 研究员: '性格与工作方式' }],
  ];
  async function visit(selector, parts) {
    for (const [part, words] of Object.entries(parts)) {
      await use(selector, part);
      await window.find('main', words);
      await assertSound(part);
    }
  }

  await visit('main nav button', settings);
  for (const [page, words, parts = {}] of pages) {
    await use('#drawer', '对话与页面');
    await visit('nav.open button', { [page]: words });
    await focusIsOn('main h1, main input');
    await visit('main button', parts);
  }
  await window.keys('l', KEY.control);
  await focusIsOn('#composer');
  await window.find('.changes', '已撤销');
  await window.gone('main', '加载中');
  await assertSound('chat');
});
