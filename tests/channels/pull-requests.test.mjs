import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TOKEN } from './support/github.mjs';
import { gate, report, tool, until } from './support/retinue.mjs';
import { delegating, onGithub } from './support/scene.mjs';

const assistant = delegating({ task: 'Fix the greeting', role: 'developer', scope: 'pull_request' });
const edit = (from, to) => [
  tool('read_file', { path: 'README.md' }),
  tool('edit_file', { path: 'README.md', old: from, new: to }),
];
const allowed = { pull_requests: true, access: { mode: 'edits' } };

test('a developer’s work ends in one pull request, and a follow-up there pushes to its branch', async (t) => {
  const worker = ({ turn, brief }) => {
    const intrusion = tool('write_file', { path: join(brief.match(/Attached: (.*)/)[1], 'README.md'), content: 'x' });
    return [[...edit('Helo', 'Hello'), intrusion], report('Fixed.'), edit('Hello', 'Hello!'), report('Added.')][turn];
  };
  const { github, retinue, posted } = await onGithub(t, { assistant, worker });
  writeFileSync(join(retinue.folder, 'README.md'), 'The owner’s checkout\n');
  await retinue.configure('github', github.settings({ ...allowed, access: { mode: 'edits', folder: retinue.folder } }));
  // The answer to the pull request's creation is lost.
  github.fault = ({ method, path }) => method === 'POST' && path.endsWith('/pulls') && 'lose';
  const issue = github.open('alice', 'Typo', '@helper please fix it');
  const link = `Pull request: ${github.url}/acme/site/pull/2`;
  await posted(issue, ['On it.', link]);
  const [{ number, head, base, body }] = github.pulls;
  const { git, push } = github.remote();
  assert.deepEqual(
    [base.ref, git('show', `${head.ref}:README.md`), git('show', 'main:README.md')],
    ['main', 'Hello', 'Helo'],
  );
  assert.match(body, /For #1\./);

  push(head.ref, 'NOTES.md', 'From a reviewer\n');
  github.comment(number, 'alice', 'Add an exclamation mark');
  await posted(number, [link]);
  assert.deepEqual([github.pulls.length, git('show', `${head.ref}:README.md`)], [1, 'Hello!']);
  assert.equal(
    git('log', '--format=%an: %s', head.ref),
    ['helper: Follow up on #1', 'Alice: Write NOTES.md', 'helper: Fix the greeting', 'Alice: Write README.md'].join(
      '\n',
    ),
  );
  assert.equal(readFileSync(join(retinue.folder, 'README.md'), 'utf8'), 'The owner’s checkout\n');

  await retinue.settle();
  const files = readdirSync(retinue.scratch, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const texts = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'));
  for (const text of [...texts, JSON.stringify(retinue.model.requests)]) {
    assert.ok(!text.includes(TOKEN) && !text.includes(btoa(`x-access-token:${TOKEN}`)));
  }

  // Taking pull requests back revokes the grants that had them.
  const { tickets, conversation } = await retinue.decided('please fix it');
  await retinue.configure('github', github.settings());
  await until('the grant to go', async () => !(await retinue.card(tickets[0])).granted);
  await retinue.call('delete_conversation', { conversation });
  await until('the clone to go', () => !existsSync(join(retinue.home, 'folders/threads', `${conversation}.git`)));
});

test('unless the owner allowed it nothing is pushed, and the prompt goes to the owner', async (t) => {
  const worker = ({ turn }) => [edit('Helo', 'Hello'), report('Fixed.')][turn];
  const { github, retinue, posted } = await onGithub(t, { assistant, worker });
  const issue = github.open('alice', 'Typo', '@helper please open a pull request');
  const { prompt, action } = await until('the prompt', async () => (await retinue.call('overview')).prompts[0]);
  assert.match(action.changes[0].diff, /\+Hello/);
  await retinue.call('answer', { prompt, choice: 'once' });
  await posted(issue, ['On it.', 'Fixed.']);
  assert.deepEqual([github.pulls, github.remote().git('branch', '--format=%(refname:short)')], [[], 'main']);
});

test('asked on someone’s pull request she starts from its head, and a refused push is not called done', async (t) => {
  const worker = ({ turn, last }) => {
    if (last.includes('could not be published')) return tool('report', { status: 'failed', text: 'Not pushed.' });
    return turn === 0 ? edit('Howdy', 'Howdy!') : report('Fixed.');
  };
  const { github, posted } = await onGithub(t, { assistant, worker, settings: allowed });
  github.remote().push('topic', 'README.md', 'Howdy\n');
  github.fault = ({ query }) => query.service === 'git-receive-pack' && { status: 403 };
  const { number } = github.openPull('alice', { title: 'Howdy', body: '@helper please', head: 'topic', base: 'main' });
  await posted(number, ['On it.', 'Not pushed.']);
  github.fault = () => undefined;
  github.comment(number, 'alice', 'Try again');
  await posted(number, ['On it.', 'Not pushed.', `Pull request: ${github.url}/acme/site/pull/2`]);
  const { head, base } = github.pulls[1];
  assert.deepEqual([base.ref, github.remote().git('show', `${head.ref}:README.md`)], ['topic', 'Howdy!']);
});

test('asked to look again, she sees what was pushed meanwhile', async (t) => {
  const worker = ({ afterTool, last, turn }) =>
    afterTool && turn % 2 ? report(`It says ${last.trim()}`) : tool('read_file', { path: 'README.md' });
  const { github, posted } = await onGithub(t, { assistant: delegating({ task: 'Review', read_only: true }), worker });
  github.remote().push('topic', 'README.md', 'Howdy\n');
  const { number } = github.openPull('alice', { title: 'Howdy', body: '@helper please', head: 'topic', base: 'main' });
  await posted(number, ['On it.', 'It says Howdy']);
  github.remote().push('topic', 'README.md', 'Good day\n');
  github.remote().git('update-ref', `refs/pull/${number}/head`, 'topic');
  github.comment(number, 'alice', 'Look again');
  await posted(number, ['On it.', 'It says Howdy', 'It says Good day']);
});

test('thanks under a merged pull request open no second one', async (t) => {
  const worker = ({ turn }) => (turn === 0 ? edit('Helo', 'Hello') : report('Done.'));
  const { github, posted } = await onGithub(t, { assistant, worker, settings: allowed });
  const link = `Pull request: ${github.url}/acme/site/pull/2`;
  await posted(github.open('alice', 'Typo', '@helper please fix it'), ['On it.', link]);
  const { number, head } = github.pulls.pop();
  github.remote().git('branch', '--delete', '--force', head.ref);
  github.comment(number, 'alice', 'Thanks!');
  await posted(number, [link]);
  assert.deepEqual([github.pulls, github.remote().git('branch', '--format=%(refname:short)')], [[], 'main']);
});

test('once the owner has left a thread its work is not published, and a paused channel can lose access', async (t) => {
  const left = gate();
  const worker = ({ turn }) => (turn === 0 ? edit('Helo', 'Hello') : [left, report('Done.')]);
  const { github, retinue, posted } = await onGithub(t, { assistant, worker, settings: allowed });
  await posted(github.open('alice', 'Typo', '@helper please fix it'), ['On it.']);
  const { thread, tickets } = await retinue.decided('please fix it', ({ tickets }) => tickets.length);
  await retinue.call('subscribe_thread', { thread, subscribed: false });
  left.open();
  await until('the task to end', async () => (await retinue.card(tickets[0])).status === 'done');
  assert.deepEqual([github.pulls, github.remote().git('branch', '--format=%(refname:short)')], [[], 'main']);

  const value = github.settings({ access: { mode: 'edits', paused: true } });
  await retinue.call('set_setting', { path: ['channels', 'github'], value });
  await until('the grant to go', async () => !(await retinue.card(tickets[0])).granted);
});
