import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TOKEN } from './support/github.mjs';
import { gate, httpError, report, tool, unanswered, until } from './support/retinue.mjs';
import { arrive, delegating, onGithub } from './support/scene.mjs';

const assistant = delegating({ task: 'Count the pages', read_only: true });
const isPost = ({ method }) => method === 'POST';

test('a mention becomes a task that asks, resumes, answers, wakes again, and after a stop never does', async (t) => {
  const worker = ({ turn }) =>
    [tool('report', { status: 'blocked', text: 'Which year?' }), report('42 pages.'), report('7 drafts.')][turn];
  const { github, retinue, posted } = await onGithub(t, { assistant, worker });
  const issue = github.open('mallory', 'Page count', 'How many are there?');
  github.comment(issue, 'alice', '@helper please count them');
  await posted(issue, ['On it.', 'Which year?']);
  const mention = await retinue.decided('count them', ({ replies }) => replies[1]?.state === 'sent');
  assert.deepEqual([mention.decision, mention.tickets.length, mention.replies[1].receipts.length], ['accepted', 1, 1]);

  github.comment(issue, 'alice', '2026');
  await posted(issue, ['On it.', 'Which year?', '42 pages.']);
  github.comment(issue, 'alice', 'And the drafts?');
  await posted(issue, ['On it.', 'Which year?', '42 pages.', '7 drafts.']);
  const routed = await retinue.decided('the drafts');
  assert.deepEqual([routed.decision, routed.tickets], ['routed', mention.tickets]);

  github.comment(issue, 'alice', 'Stop.');
  await posted(issue, ['On it.', 'Which year?', '42 pages.', '7 drafts.', 'Stopped.']);
  const calls = retinue.model.requests.length;
  github.comment(issue, 'alice', 'And the pictures?');
  assert.equal((await retinue.decided('the pictures')).decision, 'observed');
  await retinue.settle();
  assert.deepEqual([retinue.model.requests.length, (await retinue.card(mention.tickets[0])).granted], [calls, false]);
});

test('a stop ends running work and her own reply at once, while the model hangs', async (t) => {
  const hanging = (request) => (request.last.includes('think hard') ? ['Half a th', gate()] : assistant(request));
  const { github, retinue, posted } = await onGithub(t, { assistant: hanging, worker: () => [gate()] });
  const [working, thinking] = [
    github.open('alice', 'One', '/retinue please'),
    github.open('alice', 'Two', '/retinue think hard'),
  ];
  await posted(working, ['On it.']);
  const hung = () => retinue.model.requests.filter((it) => !it.isAssistant || it.last.includes('think hard'));
  await until('both to hang', () => hung().length === 2);
  github.comment(working, 'mallory', 'stop!');
  assert.equal((await retinue.decided('stop!')).decision, 'stranger');
  assert.ok(hung().every(({ dropped }) => !dropped));

  github.comment(working, 'alice', '> On it.\n\n@helper cancel');
  github.comment(thinking, 'alice', '停止');
  await until('both calls to end', () => hung().every(({ dropped }) => dropped));
  await retinue.settle();
  await posted(working, ['On it.', 'Stopped.']);
  await posted(thinking, ['已停止。']);
  assert.equal((await retinue.card((await retinue.decided('cancel')).tickets[0])).status, 'aborted');
  assert.equal((await retinue.decided('think hard')).decision, 'stopped');
});

test('a stranger, a bot, an old comment, a namesake and a quotation cost no model call', async (t) => {
  const { github, retinue } = await onGithub(t, { settings: { access: { allow: ['Alice', 'ci[bot]'] } } });
  const issue = github.open('alice', 'Plans', 'Nothing for her.');
  github.pageSize = 2;
  const cases = [
    ['stranger', 'mallory', '@helper please, from a stranger'],
    ['bot', 'ci[bot]', '@helper please, from a bot'],
    ['old', 'alice', '@helper please, from last week and edited now', { ageMs: 7 * 86_400_000 }],
    ['observed', 'alice', '> @helper please\n\nA quotation'],
  ];
  for (const [, ...comment] of cases) github.comment(issue, ...comment);
  for (const [decision, , words] of cases) assert.equal((await retinue.decided(words)).decision, decision);
  github.handOver('alice');
  github.comment(issue, 'alice', '@helper please, from a namesake');
  assert.equal((await retinue.decided('namesake')).decision, 'stranger');
  const stranger = await retinue.decided('a stranger');
  await assert.rejects(retinue.call('reevaluate', { message: stranger.message }), /not among the allowed/);
  await retinue.settle();
  assert.deepEqual([retinue.model.requests, github.replies(issue)], [[], []]);

  // Once those are past, polling is down to answers that cost no quota.
  github.aheadMs = 600_000;
  await until('polls to be 304s', () => github.traffic.slice(-6).every(({ reply }) => reply.status === 304));
});

test('she sees a trimmed message and nothing of the owner or another thread, and the task gets it whole', async (t) => {
  const owners = ({ last, afterTool }) =>
    afterTool || !last.includes('Remember')
      ? 'Noted.'
      : tool('remember', { text: 'My locker code is zebra-41', profile: true });
  const isOutside = ({ body }) => body.messages[0].content.includes('thread outside the app');
  const worker = ({ brief }) => report(`It is in ${brief.match(/own directory: (.*)/)[1]}/count.csv, by ${TOKEN}`);
  const { github, retinue, posted } = await onGithub(t, {
    assistant: (it) => (isOutside(it) ? assistant(it) : owners(it)),
    worker,
  });
  await retinue.call('send', { text: 'Remember that my locker code is zebra-41' });
  await retinue.settle();
  assert.match(JSON.stringify(await retinue.call('memories', {})), /zebra-41/);
  await posted(github.open('alice', 'Other', '@helper about the walrus'), ['Hello.']);
  const before = retinue.model.requests.length;

  const issue = github.open('mallory', 'Long', `${'report '.repeat(300)}END-OF-REPORT`);
  github.comment(issue, 'alice', `@helper please, my locker code: ${'detail '.repeat(1000)}END-OF-REQUEST`);
  await posted(issue, ['On it.', 'It is in count.csv, by [secret removed]']);
  const requests = retinue.model.requests.slice(before);
  const [triage, task] = [requests[0], requests.find((it) => !it.isAssistant)];
  assert.ok(triage.last.length < 5500 && /mallory wrote: Long/.test(triage.last) && !/END-OF/.test(triage.last));
  assert.match(task.brief, /END-OF-REQUEST.*END-OF-REPORT/s);
  assert.doesNotMatch(JSON.stringify(requests.map(({ body }) => body)), /zebra|walrus|Projects/);
  const offered = ({ body }) =>
    body.tools.map((it) => it.function.name).filter((name) => !['shell', 'web_search', 'fetch'].includes(name));
  assert.deepEqual(offered(triage), [
    'delegate',
    'message_task',
    'task_status',
    'read_file',
    'list_files',
    'search_files',
    'watch_thread',
  ]);
  assert.ok(!offered(retinue.model.requests[0]).includes('watch_thread'));
  const { conversation } = await retinue.decided('my locker code');
  await assert.rejects(retinue.call('send', { conversation, text: 'Between us' }), /another service/);
});

test('a burst of 50 during one turn reaches her as one batch for each thread, and the owner is served meanwhile', async (t) => {
  const held = gate();
  const counting = (request) => {
    const count = unanswered(request).match(/burst \d+/g)?.length;
    return request.last.includes('first') ? [held, 'Hello.'] : `Got ${count ?? 'you'}.`;
  };
  const { github, retinue, posted } = await onGithub(t, { assistant: counting });
  const issues = [1, 2].map(() => github.open('alice', 'Busy', '@helper first'));
  await until('both turns', () => retinue.model.requests.length === 2);
  for (let n = 0; n < 100; n++) github.comment(issues[n % 2], 'alice', `@helper burst ${n}`);
  await retinue.decided('burst 99', Boolean);
  const { conversation } = await retinue.call('new_conversation', { folder: retinue.folder });
  await retinue.call('send', { conversation, text: 'Are you there?' });
  await retinue.call('settle', { conversation });
  assert.equal((await retinue.call('page', { conversation })).lines.at(-1).text, 'Got you.');
  held.open();
  for (const issue of issues) await posted(issue, ['Hello.', 'Got 50.']);
  await retinue.settle();
  assert.equal(retinue.model.requests.length, 5);
});

test('a failed evaluation is recorded, posts nothing and can be rerun; an ignored one says why', async (t) => {
  let reply = httpError(401, 'Bad key');
  const { github, retinue, posted } = await onGithub(t, { assistant: () => reply });
  const issue = github.open('alice', 'Help', '@helper are you there');
  const failed = await retinue.decided('are you there');
  assert.deepEqual([failed.decision, Boolean(failed.reason), failed.replies], ['failed', true, []]);
  reply = 'Yes. Which page?';
  assert.equal((await retinue.run('channels', 'reevaluate', `${failed.message}`)).code, 0);
  await posted(issue, ['Yes. Which page?']);
  const answered = await retinue.decided('are you there', ({ replies }) => replies[0]?.state === 'sent');
  assert.equal(answered.decision, 'answered');

  // An answer to her own question needs no mention.
  reply = '[ignore] Only thanks.';
  github.comment(issue, 'alice', 'Found it, thanks');
  const ignored = await retinue.decided('Found it');
  assert.deepEqual([ignored.decision, ignored.reason, ignored.replies], ['ignored', 'Only thanks.', []]);
  assert.match(
    (await retinue.run('channels', 'inbox')).stdout,
    /answered\n {2}reply \d+ sent http.*ignored · Only thanks/s,
  );

  await retinue.call('delete_conversation', { conversation: ignored.conversation });
  await retinue.restart();
  github.comment(issue, 'mallory', 'Later');
  await retinue.decided('Later');
  assert.equal((await retinue.call('inbox', { all: true })).length, 1, 'erased messages neither show nor come again');
});

test('a watched thread is context that starts nothing, and a task can drop it and hand a message back once', async (t) => {
  const routing = (request) => {
    const task = request.last.match(/t-[a-z0-9]{10}/)?.[0];
    if (request.afterTool && request.turn === 1) {
      return ['#2', 'other/place#3'].map((thread) => tool('watch_thread', { task, thread }));
    }
    return request.last.includes('hands the message') ? 'Lunch is at noon.' : assistant(request);
  };
  const calls = [
    tool('drop_thread', { thread: '#1', reason: 'Mine' }),
    tool('drop_thread', { thread: 'acme/site#2', reason: 'Unrelated' }),
    tool('hand_back', { reason: 'Not about pages' }),
    tool('hand_back', { reason: 'Again' }),
  ];
  const held = gate();
  const worker = ({ turn }) => [report('42 pages.'), calls, [held, report('Still 42.')]][turn];
  const { github, retinue } = await onGithub(t, { assistant: routing, worker });
  const [own, watched] = [github.open('alice', 'Pages', '@helper please'), github.open('alice', 'Design', 'Notes')];
  await until('the result', () => github.replies(own).includes('42 pages.'));
  await retinue.settle();
  assert.match(JSON.stringify(retinue.model.requests.at(-1).body), /now watches acme\/site#2.*out of reach/);

  const before = retinue.model.requests.length;
  github.comment(watched, 'alice', 'The footer moves');
  assert.equal((await retinue.decided('footer moves')).decision, 'watched');
  await retinue.settle();
  assert.equal(retinue.model.requests.length, before);

  github.comment(own, 'alice', 'When is lunch?');
  await until('her answer', () => github.replies(own).includes('Lunch is at noon.'));
  held.open();
  await until('the second result', () => github.replies(own).includes('Still 42.'));
  const { messages } = retinue.model.requests.findLast((it) => !it.isAssistant).body;
  assert.match(
    JSON.stringify(messages),
    /footer moves.*only a thread that you watch.*Dropped.*Handed back.*handed back once/,
  );
  assert.equal((await retinue.decided('lunch?')).decision, 'answered');
  github.comment(watched, 'alice', 'The header too');
  assert.equal((await retinue.decided('header too')).decision, 'observed');
});

test('after unsubscribing nothing starts and nothing is posted; a refused reply can be sent later', async (t) => {
  const held = gate();
  const { github, retinue, posted } = await onGithub(t, { assistant, worker: () => [held, report('42 pages.')] });
  const issue = github.open('alice', 'Pages', '@helper please');
  await posted(issue, ['On it.']);
  const { thread } = await retinue.decided('please');
  await retinue.run('channels', 'unsubscribe', `${thread}`);
  held.open();
  github.comment(issue, 'alice', '@helper hello?');
  assert.equal((await retinue.decided('hello?')).decision, 'unsubscribed');
  const { line } = (await retinue.decided('please', ({ replies }) => replies[1]?.state === 'withheld')).replies[1];

  await retinue.call('subscribe_thread', { thread, subscribed: true });
  github.issue(issue).locked = true;
  await retinue.call('resend_reply', { line });
  await retinue.decided('please', ({ replies }) => replies[1].state === 'failed' && /locked/.test(replies[1].problem));
  github.issue(issue).locked = false;
  await retinue.call('resend_reply', { line });
  await posted(issue, ['On it.', '42 pages.']);
});

test('on the owner’s own account she answers /retinue and never herself, in the review thread, past a rate limit', async (t) => {
  const { github, retinue } = await onGithub(t, { assistant: () => 'Try /retinue again.', account: 'alice' });
  github.remote().push('topic', 'README.md', 'Hello\n');
  const { number } = github.openPull('bob', { title: 'Spelling', body: 'For @alice', head: 'topic', base: 'main' });
  const root = github.commentOnDiff(number, 'alice', '@alice a note to myself');
  const times = [];
  const limit = { status: 403, headers: { 'retry-after': '1' }, body: { message: 'secondary rate limit' } };
  github.fault = (request) => isPost(request) && [limit, 'lose', 'lose'][times.push(Date.now()) - 1];
  github.commentOnDiff(number, 'alice', '/retinue is this right', { in_reply_to_id: root.id });
  await retinue.decided('is this right', ({ replies }) => replies[0]?.state === 'sent');
  assert.ok(times.length === 2 && times[1] - times[0] >= 990, `posts at ${times}`);
  assert.match(retinue.model.requests[0].last, /On README.md:\n```diff/);

  github.review(number, 'alice', '/retinue sum up');
  await retinue.decided('sum up', ({ replies }) => replies[0]?.state === 'sent');
  await arrive(() => github.replies(number), ['Try /retinue again.']);
  assert.deepEqual([github.repliesOnDiff(number).length, retinue.model.requests.length], [1, 2]);
});

test('set-up on the command line saves only what passes its test, and a pause is not caught up on', async (t) => {
  const { github, retinue } = await onGithub(t, {});
  const wrong = await retinue.run('channels', 'github', '--repo', 'acme/typo');
  assert.deepEqual([wrong.code, /acme\/typo: It no longer exists/.test(wrong.stderr)], [1, true]);
  const right = await retinue.run('channels', 'github', '--repo', 'https://github.com/Acme/Site', '--allow', '@bob');
  assert.equal(right.stdout, 'Connected to GitHub as helper.\n');
  assert.deepEqual((await retinue.call('settings')).channels.github.access.allow, ['@bob']);

  await retinue.call('set_setting', { path: ['channels', 'github', 'access', 'paused'], value: true });
  await retinue.reaches('github', 'off');
  const issue = github.open('alice', 'Meanwhile', '@helper please');
  github.aheadMs = 5000;
  await retinue.configure('github', github.settings());
  github.comment(issue, 'mallory', 'Any news?');
  assert.equal((await retinue.decided('Meanwhile')).decision, 'old');
  await retinue.run('channels', 'remove', 'github');
  assert.match((await retinue.run('channels', 'list')).stdout, /GitHub: not set up/);
});

test('the thread learns that a task failed and not why, and removing the channel stops its tasks', async (t) => {
  const failing = httpError(401, 'The key of account quokka was refused');
  const silent = (request) => (request.last.includes('<result') ? '[ignore]' : assistant(request));
  const worker = ({ brief }) => (brief.includes('slowly') ? [gate()] : failing);
  const { github, retinue, posted } = await onGithub(t, { assistant: silent, worker });
  const issue = github.open('alice', 'Pages', '@helper please');
  await until('word of it', () =>
    github.replies(issue).includes('The task could not be finished. Its owner can see why.'),
  );
  assert.doesNotMatch(JSON.stringify(retinue.model.requests), /quokka/);
  assert.match((await retinue.card((await retinue.decided('please')).tickets[0])).failure.message, /quokka/);

  await posted(github.open('alice', 'More', '@helper please, slowly'), ['On it.']);
  await retinue.call('remove_channel', { channel: 'github' });
  await retinue.settle();
  assert.equal((await retinue.card((await retinue.decided('slowly')).tickets[0])).status, 'aborted');
});
