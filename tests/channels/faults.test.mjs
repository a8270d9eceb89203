// MESSAGES (for each service) and SEED set the run. `make test-full` sends 1,000.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { standInFeishu } from './support/feishu.mjs';
import { standInGithub } from './support/github.mjs';
import { startRetinue, unanswered, until } from './support/retinue.mjs';

const MESSAGES = Number(process.env.MESSAGES ?? 60);
const SEED = process.env.SEED === 'random' ? 1 + Math.floor(Math.random() * 1e9) : Number(process.env.SEED ?? 1);
const THREADS = MESSAGES > 200 ? 20 : 5;
const POSTS_BETWEEN_KILLS = MESSAGES > 200 ? 30 : 12;

let state = SEED;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const late = () => (random() < 0.3 ? 1 + random() * 150 : 0);
const names = (text) => text.match(/\bm\d+\b/g) ?? [];

const services = {
  async github() {
    const server = await standInGithub();
    server.spoil = (items) => [...items, ...items.filter(() => random() < 0.1)].sort(() => random() - 0.5);
    const thread = () => {
      const number = server.open('alice', 'Busy', 'Many questions');
      const say = (text) => server.comment(number, 'alice', `@helper ${text}`, { lateMs: late() });
      return { say, replies: () => server.replies(number) };
    };
    const throttled = { status: 429, headers: { 'retry-after': '0' }, body: { message: 'rate limit' } };
    return { server, thread, throttled, settings: server.settings({ poll_seconds: 0.1 }) };
  },
  async feishu() {
    const server = await standInFeishu();
    const thread = (index) => {
      const [chat, root] = index % 2 ? [`oc_direct${index}`] : ['oc_team', server.write('oc_team', 'ou_alice', '')];
      const say = (text) => {
        const { deliver } = server.write(chat, 'ou_alice', `@Helper ${text}`, { root });
        for (let times = random() < 0.3 ? 2 : 1; times > 0; times--) setTimeout(deliver, late());
        if (random() < 0.03) server.hangUp();
      };
      return { say, replies: () => server.replies(root?.thread ?? chat) };
    };
    const throttled = { status: 429, headers: { 'x-ogw-ratelimit-reset': '0' }, body: { code: 99991400 } };
    return { server, thread, throttled, settings: server.settings() };
  },
};

async function repliesInLedger(retinue, conversation, before) {
  const { lines, has_earlier } = await retinue.call('page', { conversation, before });
  const earlier = has_earlier ? await repliesInLedger(retinue, conversation, lines[0].line) : [];
  return [...earlier, ...lines.filter(({ kind }) => kind === 'assistant').map(({ text }) => text)];
}

for (const [channel, start] of Object.entries(services)) {
  test(`${MESSAGES} messages on ${channel} give no lost, doubled or reordered reply (seed ${SEED})`, async (t) => {
    const { server, thread, throttled, settings } = await start();
    t.after(() => server.close());
    const heard = new Set();
    const script = (request) =>
      `Re ${names(unanswered(request))
        .map((name) => (heard.add(name), name))
        .join(' ')}`;
    const retinue = await startRetinue(script, { [channel]: settings });
    t.after(() => retinue.close());

    const faults = { kill: 0, lose: 0, drop: 0, throttle: 0, error: 0 };
    const count = (kind, fault) => (faults[kind]++, fault);
    let [posts, restarted] = [0, null];
    server.fault = ({ method, path }) => {
      const [isReply, dice] = [method === 'POST' && /comments|messages/.test(path), random()];
      if (isReply && !restarted && ++posts % POSTS_BETWEEN_KILLS === 0) {
        return count('kill', () => void (restarted = retinue.restart().then(() => (restarted = null))));
      }
      if (dice < 0.05) return count('drop', 'drop');
      if (dice < 0.12) return count('throttle', throttled);
      if (dice < 0.15) return count('error', { status: 502 });
      return isReply && dice < 0.27 && count('lose', 'lose');
    };

    // A thread goes on once she has read its last message, so that its replies pile up behind a faulty one.
    let sent = 0;
    const threads = Array.from({ length: THREADS }, (_, index) => ({ ...thread(index), asked: [] }));
    const converse = async ({ say, asked }) => {
      while (sent < MESSAGES) {
        asked.push(`m${sent++}`);
        say(asked.at(-1));
        await (random() < 0.2 ? sleep(1) : until(`her to read ${asked.at(-1)}`, () => heard.has(asked.at(-1))));
      }
    };
    await Promise.all(threads.map(converse));
    const isAnswered = ({ asked, replies }) => asked.every((name) => names(replies().join(' ')).includes(name));
    for (const each of threads) await until(`replies to ${each.asked}`, () => isAnswered(each));
    server.fault = () => undefined;
    await restarted;
    await retinue.settle();

    const inbox = [];
    for (let page; (page = await retinue.call('inbox', { before: inbox.at(-1)?.message })).length;) inbox.push(...page);
    assert.equal(inbox.length, MESSAGES);
    for (const { message } of inbox.filter(({ replies }) => replies.some(({ state }) => state !== 'sent'))) {
      const isSent = ([{ replies }]) =>
        replies.every(({ state, receipts }) => state === 'sent' && receipts.length === 1);
      await until('the last receipts', () => retinue.call('inbox', { before: message + 1 }).then(isSent));
    }
    for (const { asked, replies } of threads) {
      const { conversation } = inbox.find(({ text }) => names(text)[0] === asked[0]);
      assert.deepEqual(replies(), await repliesInLedger(retinue, conversation));
      assert.deepEqual(names(replies().join(' ')).sort(), asked.toSorted());
    }
    assert.ok(faults.kill > 0);
    t.diagnostic(JSON.stringify({ replies: threads.flatMap(({ replies }) => replies()).length, ...faults }));
  });
}
