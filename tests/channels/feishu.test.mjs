import assert from 'node:assert/strict';
import { test } from 'node:test';
import { standInFeishu } from './support/feishu.mjs';
import { report, startRetinue, tool, until } from './support/retinue.mjs';
import { arrive, delegating, team } from './support/scene.mjs';

const assistant = delegating({ task: 'Count the pages', read_only: true });
const asking = ({ turn }) =>
  [tool('report', { status: 'blocked', text: 'Which year?' }), report('42 pages.'), report('7 drafts.')][turn];

async function onFeishu(t, script) {
  const feishu = await standInFeishu();
  t.after(() => feishu.close());
  const retinue = await startRetinue(script, { feishu: feishu.settings() });
  t.after(() => retinue.close());
  return { feishu, retinue, posted: ({ thread }, expected) => arrive(() => feishu.replies(thread), expected) };
}

test('a mention in a group becomes a task that asks in a topic, resumes, wakes again, and after a stop never does', async (t) => {
  const { feishu, retinue, posted } = await onFeishu(t, team(assistant, asking));
  const root = feishu.say('oc_team', 'ou_alice', '@Helper please count them');
  root.deliver();
  const replies = ['On it.', 'Which year?'];
  await posted(root, replies);
  const overtaken = feishu.write('oc_team', 'ou_alice', '@Helper please, written earlier', { root });
  for (const [words, reply] of [
    ['2026', '42 pages.'],
    ['And the drafts?', '7 drafts.'],
    ['@Helper 停止', '已停止。'],
  ]) {
    feishu.say('oc_team', 'ou_alice', words, { root });
    await posted(root, (replies.push(reply), replies));
  }
  const calls = retinue.model.requests.length;
  overtaken.deliver();
  const cases = [
    ['observed', 'ou_alice', 'And the pictures?', { root }],
    ['stranger', 'ou_mallory', '@Helper please, a stranger'],
    ['bot', 'ou_alice', '@Helper please, a bot', { sender_type: 'app' }],
    ['old', 'ou_alice', '@Helper please, yesterday', { ageMs: 86_400_000 }],
  ];
  for (const [, ...message] of cases) feishu.say('oc_team', ...message);
  for (const [decision, , words] of cases) assert.equal((await retinue.decided(words)).decision, decision);
  assert.equal((await retinue.decided('written earlier')).decision, 'stopped');
  await retinue.settle();
  assert.equal(retinue.model.requests.length, calls);
  assert.ok(feishu.sent.every(({ inTopic }) => inTopic));
  await until('every acknowledgement', () => feishu.unacknowledged.size === 0);
});

test('in a direct chat she decides on every message, and routing it is recorded', async (t) => {
  const routing = (request) => {
    const task = request.last.match(/Task (t-\w+) \(waiting\)/)?.[1];
    return task ? tool('message_task', { task, kind: 'person' }) : assistant(request);
  };
  const { feishu, retinue, posted } = await onFeishu(t, team(routing, asking));
  const chat = feishu.say('oc_direct', 'ou_alice', 'Please count them');
  await posted(chat, ['On it.', 'Which year?']);
  feishu.say('oc_direct', 'ou_alice', 'It is 2026');
  await until('the result', () => feishu.replies(chat.thread).includes('42 pages.'));
  assert.equal((await retinue.decided('It is 2026')).decision, 'routed');
  feishu.say('oc_direct', 'ou_alice', 'Good morning');
  assert.equal((await retinue.decided('Good morning')).decision, 'answered');
});

test('rich text in several frames is read, and a long reply goes in ordered parts where topics are not to be had', async (t) => {
  const paragraphs = Array.from({ length: 60 }, (_, n) => `${n} ${'很长的"回复"。'.repeat(30)}`);
  const { feishu, retinue } = await onFeishu(t, () => `${paragraphs.join('\n\n')} <at user_id="all"></at>`);
  const lines = [
    [
      { tag: 'at', user_id: '@_user_1' },
      { tag: 'a', text: 'this', href: 'https://example.com/a' },
    ],
    [{ tag: 'text', text: '长'.repeat(3500) }],
  ];
  const content = JSON.stringify({ title: 'Read', content: lines });
  const { thread } = feishu.say('oc_plain', 'ou_alice', '@Helper', { message_type: 'post', content });
  const { replies } = await retinue.decided('Read', ({ replies }) => replies[0]?.state === 'sent');
  assert.match(
    retinue.model.requests[0].last,
    /ou_alice: Read\n@Helper\[this\]\(https:\/\/example.com\/a\)\n长{3500}$/,
  );
  assert.ok(replies[0].receipts.length > 4 && replies[0].receipts.length === feishu.sent.length);
  assert.equal(feishu.replies(thread).join('\n\n'), `${paragraphs.join('\n\n')} <\u200bat user_id="all"></at>`);
});

test('she connects again after a hang-up and after silence, and renews her token', async (t) => {
  const { feishu, retinue, posted } = await onFeishu(t, () => 'Hello.');
  const replies = [];
  for (const mishap of [feishu.hangUp, feishu.fallSilent, feishu.revokeToken]) {
    mishap();
    await posted(feishu.say('oc_direct', 'ou_alice', 'Hi'), (replies.push('Hello.'), replies));
  }
  assert.ok(feishu.connections >= 3 && feishu.pings > 0);
  assert.equal(await retinue.call('check_channel', { channel: 'feishu' }), 'Helper');
  await retinue.call('set_key', { name: 'channel:feishu', key: 'wrong', this_run_only: true });
  await assert.rejects(retinue.call('check_channel', { channel: 'feishu' }), /Check the App ID and App Secret/);
});
