import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { APP_ID, SECRET, standInFeishu } from '../channels/support/feishu.mjs';
import { standInGithub, TOKEN } from '../channels/support/github.mjs';
import { arrive, delegating } from '../channels/support/scene.mjs';
import { gate, httpError, openWindow, report, until } from './support/window.mjs';

const [github, feishu, held] = [await standInGithub(), await standInFeishu(), gate()];
const assistant = delegating({ task: 'Count the pages', role: 'analyst' });
let isDown = false;
const window = await openWindow({
  config: `[channels.github]\npoll_seconds = 0.1\npace_seconds = 0.01\n[channels.feishu]\napi_url = "${feishu.url}"\n`,
  script(request) {
    if (isDown) return httpError(401, 'The key was refused');
    if (request.last.includes('take your time')) return [held, 'Hello.'];
    return request.isAssistant ? assistant(request) : report('The site has 42 pages.');
  },
});
after(async () => {
  await window.close();
  for (const server of [github, feishu]) server.close();
});

async function look(name) {
  assert.deepEqual(await window.accessibilityFaults(), []);
  if (process.env.SCREENSHOTS) await window.screenshot(`${process.env.SCREENSHOTS}/channels-${name}.png`);
}
const entry = (decision) => `article[data-decision=${decision}]`;
const speak = (language) => window.call('set_setting', { path: ['window', 'language'], value: language });
let issue;

test('GitHub is set up in two steps, only with a token that works, which stays out of the settings', async () => {
  await window.press('Inbox', 'nav');
  await window.find('main', 'No messages yet');
  await window.press('Connections', 'main');
  await window.press('Connect GitHub');
  await window.find('dialog', 'kept only until you quit');
  await window.fill('Token', 'mistyped');
  await window.fill('Repositories', 'https://github.com/acme/site');
  await window.press('Use another server');
  await window.fill('API address', github.url);
  await window.fill('Git address', github.url);
  await window.press('Test and continue');
  await window.find('dialog [role=alert]', 'does not accept the token');
  await look('github-token');
  assert.deepEqual((await window.call('settings')).channels.github.repositories, []);
  await window.fill('Token', TOKEN);
  await window.press('Test and continue');
  await window.find('dialog', 'She will write as helper');
  await window.fill('Who may give her work', '@alice, carol');
  await window.press('Let her open pull requests');
  await look('github-access');
  await window.press('Start listening');
  await window.find('[data-channel=github][data-state=listening]', 'As helper');
  const { pull_requests, access } = (await window.call('settings')).channels.github;
  assert.deepEqual([pull_requests, access.allow], [true, ['@alice', 'carol']]);
  assert.ok(
    window.read('retinue/config.toml').includes('acme/site') && !window.read('retinue/config.toml').includes(TOKEN),
  );
});

test('Feishu is set up in Chinese', async () => {
  await speak('zh');
  await window.press('连接飞书');
  await window.find('dialog', '密钥只保留到退出为止');
  await window.fill('App ID', APP_ID);
  await window.fill('App Secret', SECRET);
  await look('feishu-app');
  await window.press('测试并继续');
  await window.find('dialog', '她将以 Helper 的身份发言');
  await look('feishu-access');
  await window.press('开始接收');
  await window.find('dialog', '使用长连接接收事件');
  await window.press('完成');
  await window.gone('dialog');
  await window.find('[data-channel=feishu][data-state=listening]', '还没有人可以给她派活');
  await look('settings');
  await speak('en');
});

test('the inbox shows a decision, its task and its receipts, and a stranger can be allowed', async () => {
  await window.press('Inbox', 'nav');
  issue = github.open('dana', 'How big is the site?', 'Nobody knows.');
  github.comment(issue, 'alice', '@helper please count the pages <img src=x>');
  await window.find(`${entry('accepted')} [data-delivery=sent]`, '42 pages');
  await window.find(entry('accepted'), '<img src=x>');
  const { thread } = feishu.say('oc_direct', 'ou_7d8a6e6df7621556ce0d21922b676706', '你好，在吗？');
  await window.find(entry('stranger'), '你好');
  await look('inbox');
  await window.press('Allow this person');
  await window.press('Allow', 'dialog .actions');
  await window.press('Decide again', entry('stranger'));
  await window.find(`${entry('answered')} [data-delivery=sent]`, 'om_reply');
  assert.deepEqual(feishu.replies(thread), ['Hello.']);
  assert.ok(!(await window.has('article', 'Nobody knows')));
  await window.press('Everything');
  await window.find('article', 'Nobody knows');
  await window.press('For her');
});

test('a failed decision can be made again, a refused reply sent again, and a thread left', async () => {
  isDown = true;
  const locked = github.open('carol', 'Footer', '@helper who made the footer?');
  github.issue(locked).locked = true;
  await window.find(entry('failed'), 'footer');
  isDown = false;
  await window.press('Decide again', entry('failed'));
  await window.find('[data-delivery=failed]', 'locked');
  await speak('zh');
  await window.find('main', '未送达');
  await look('inbox-zh');
  await speak('en');
  github.issue(locked).locked = false;
  await window.press('Send again');
  await arrive(() => github.replies(locked), ['Hello.']);
  await window.gone('[data-delivery]:not([data-delivery=sent])');
  await window.press('Unsubscribe', entry('accepted'));
  await window.find(entry('accepted'), 'Subscribe again');
  github.comment(issue, 'alice', '@helper and the drafts?');
  await window.find(entry('unsubscribed'), 'drafts');
});

test('a thread’s chat can be read and not written in', async () => {
  await window.press('Open chat', entry('accepted'));
  await window.find('main', 'a thread on another service');
  await window.find('article[data-status=done]');
  assert.ok(!(await window.has('#composer')));
  await look('chat');
});

test('during a burst of 50 the window goes on answering, and she gets one batch', async (t) => {
  await window.press('Inbox', 'nav');
  const busy = github.open('alice', 'Busy', '@helper take your time');
  await window.find(entry('pending'));
  const before = await until(
    'her turn',
    () => window.model.requests.at(-1).last.includes('your time') && window.model.requests.length,
  );
  await window.run(() => {
    let last = performance.now();
    globalThis.longestPause = 0;
    setInterval(
      () =>
        ([globalThis.longestPause, last] = [
          Math.max(globalThis.longestPause, performance.now() - last),
          performance.now(),
        ]),
      10,
    );
  });
  for (let n = 0; n < 50; n++) github.comment(busy, 'alice', `@helper burst ${n}`);
  await window.find(entry('pending'), 'burst 49');
  t.diagnostic(`longest pause of the page: ${Math.round(await window.run(() => globalThis.longestPause))} ms`);
  await window.press('New chat');
  await window.say('Are you there?');
  await window.find('main', 'Hello.');
  held.open();
  await arrive(() => github.replies(busy), ['Hello.', 'Hello.']);
  assert.equal(window.model.requests.length, before + 2);
});
