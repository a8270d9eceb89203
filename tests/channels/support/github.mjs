// A stand-in for GitHub with one repository, acme/site. It serves the fields that Retinue reads, and real git.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serve } from './serve.mjs';

export const TOKEN = 'stand-in-token-3f9a71c2';
const REPOSITORY = '/repos/acme/site';
const GIT = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
const refusal = (status, message, headers) => ({ status, headers, body: { message } });

function makeRepository() {
  const root = mkdtempSync(join(tmpdir(), 'retinue-github-'));
  const [bare, work] = [join(root, 'acme/site.git'), join(root, 'work')];
  const run = (cwd, words) =>
    execFileSync('git', ['-c', 'user.name=Alice', '-c', 'user.email=alice@example.com', ...words], {
      cwd,
      env: GIT,
      stdio: 'pipe',
    })
      .toString()
      .trim();
  for (const folder of [bare, work]) mkdirSync(folder, { recursive: true });
  run(bare, ['init', '--bare', '--initial-branch=main']);
  run(work, ['init', '--initial-branch=main']);
  function push(branch, name, content) {
    if (run(bare, ['branch', '--list', branch])) run(work, ['pull', bare, branch]);
    writeFileSync(join(work, name), content);
    for (const words of [
      ['add', name],
      ['commit', '-m', `Write ${name}`],
      ['push', bare, `HEAD:refs/heads/${branch}`],
    ])
      run(work, words);
  }
  push('main', 'README.md', 'Helo\n');
  return { root, push, git: (...words) => run(bare, words) };
}

function serveGit(root, { method, path, query, headers, raw, response }) {
  if (headers.authorization !== `Basic ${btoa(`x-access-token:${TOKEN}`)}`) return void response.writeHead(403).end();
  const env = {
    ...GIT,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    REMOTE_USER: 'retinue',
    REQUEST_METHOD: method,
    PATH_INFO: path,
    QUERY_STRING: new URLSearchParams(query).toString(),
    CONTENT_TYPE: headers['content-type'] ?? '',
    HTTP_CONTENT_ENCODING: headers['content-encoding'] ?? '',
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input: raw });
  const end = stdout.indexOf('\r\n\r\n');
  const fields = stdout.toString('utf8', 0, end).split('\r\n');
  response.writeHead(200, Object.fromEntries(fields.map((field) => field.split(': ')))).end(stdout.subarray(end + 4));
}

export async function standInGithub({ account = 'helper' } = {}) {
  const [issues, comments, inline, reviews, pulls, ids] = [[], [], [], [], [], new Map()];
  let [serial, repository] = [1000, null];
  const remote = () => (repository ??= makeRepository());
  const stamp = (ageMs = 0) => new Date(Date.now() + server.aheadMs - ageMs).toISOString().replace(/\.\d+/, '');
  const api = (path) => `${server.url}${REPOSITORY}${path}`;
  const issue = (number) => issues.find((it) => it.number === Number(number));
  const numberOf = (item) => Number((item.issue_url ?? item.pull_request_url).split('/').at(-1));

  function user(login) {
    if (!ids.has(login)) ids.set(login, serial++);
    return { login, id: ids.get(login), type: login.endsWith('[bot]') ? 'Bot' : 'User' };
  }

  /** With `lateMs` it shows only that long after it is stamped, as when a replica lags. */
  function add(list, number, login, body, fields, { ageMs, lateMs } = {}) {
    const id = serial++;
    const html_url = `${server.url}/acme/site/issues/${number}#${id}`;
    const times = list === reviews ? { submitted_at: stamp(ageMs) } : { created_at: stamp(ageMs), updated_at: stamp() };
    const item = { id, html_url, user: user(login), body, ...times, ...fields };
    if (lateMs) setTimeout(() => list.push(item), lateMs);
    else list.push(item);
    issue(number).updated_at = stamp();
    return item;
  }

  function open(login, title, body, options) {
    const number = issues.length + 1;
    issues.push({ number });
    issues[number - 1] = add([], number, login, body, { number, title, state: 'open' }, options);
    return number;
  }
  const comment = (number, login, body, options) =>
    add(comments, number, login, body, { issue_url: api(`/issues/${number}`) }, options);
  const commentOnDiff = (number, login, body, more) =>
    add(inline, number, login, body, {
      pull_request_url: api(`/pulls/${number}`),
      path: 'README.md',
      diff_hunk: '@@ -1 +1 @@\n-Helo\n+Hello',
      ...more,
    });

  function openPull(login, { title, body, head, base }) {
    const number = open(login, title, body);
    const html_url = `${server.url}/acme/site/pull/${number}`;
    issue(number).pull_request = { html_url };
    const side = (ref) => ({ ref, repo: { id: 1 } });
    remote().git('update-ref', `refs/pull/${number}/head`, `refs/heads/${head}`);
    pulls.push({ number, html_url, title, body, head: side(head), base: side(base) });
    return pulls.at(-1);
  }

  function page(all, { path, query, headers }) {
    const found = all.filter((item) => !query.since || item.updated_at >= query.since);
    if (query.sort === 'updated') found.sort((a, b) => a.updated_at.localeCompare(b.updated_at) || a.id - b.id);
    if (query.direction === 'desc') found.reverse();
    const [size, number] = [Math.min(Number(query.per_page ?? 30), github.pageSize), Number(query.page ?? 1)];
    const body = github.spoil(found.slice((number - 1) * size, number * size));
    const etag = `W/"${createHash('sha256').update(JSON.stringify(body)).digest('hex')}"`;
    if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    const next = `<${server.url}${path}?${new URLSearchParams({ ...query, page: number + 1 })}>; rel="next"`;
    return { status: 200, headers: { etag, ...(found.length > number * size && { link: next }) }, body };
  }

  function create(number, { body }, make) {
    if (!issue(number)) return refusal(404, 'Not Found');
    if (issue(number).locked) return refusal(403, 'Unable to create comment because issue is locked.');
    return [...body].length > 65_536 ? refusal(422, 'Body is too long') : { status: 201, body: make() };
  }
  const ok = (body) => (body ? { status: 200, body } : refusal(404, 'Not Found'));
  const within = (list, number) => list.filter((item) => numberOf(item) === Number(number));
  const routes = {
    'GET ': () => ok({ id: 1, default_branch: 'main', permissions: { admin: false, pull: true, push: true } }),
    'GET /issues': (request) => page(issues, request),
    'GET /issues/comments': (request) => page(comments, request),
    'GET /pulls/comments': (request) => page(inline, request),
    'GET /issues/N/comments': (request, number) => page(within(comments, number), request),
    'GET /pulls/N/comments': (request, number) => page(within(inline, number), request),
    'GET /pulls/N/reviews': (request, number) => page(within(reviews, number), request),
    'GET /pulls/N': (_, number) => ok(pulls.find((pull) => pull.number === Number(number))),
    'GET /pulls': ({ query }) => ok(pulls.filter((pull) => `acme:${pull.head.ref}` === query.head)),
    'POST /pulls': ({ body }) => ({ status: 201, body: openPull(account, body) }),
    'POST /issues/N/comments': ({ body }, number) => create(number, body, () => comment(number, account, body.body)),
    'POST /pulls/N/comments/N/replies': ({ body }, number, root) =>
      inline.some((it) => it.id === Number(root) && !it.in_reply_to_id)
        ? create(number, body, () => commentOnDiff(number, account, body.body, { in_reply_to_id: Number(root) }))
        : refusal(404, 'Not Found'),
  };

  const server = await serve((request) => {
    const { method, path, headers } = request;
    if (path.startsWith('/acme/site.git/')) return serveGit(remote().root, request);
    if (headers.authorization !== `Bearer ${TOKEN}`) return refusal(401, 'Bad credentials');
    if (path === '/user') return ok(user(account));
    const route =
      path.startsWith(REPOSITORY) && routes[`${method} ${path.slice(REPOSITORY.length).replace(/\d+/g, 'N')}`];
    return route ? route(request, ...(path.match(/\d+/g) ?? [])) : refusal(404, 'Not Found');
  });

  const { close } = server;
  const github = Object.assign(server, {
    pageSize: 100,
    /** Changes each page of a list before it is served. */
    spoil: (items) => items,
    open,
    issue,
    comment,
    commentOnDiff,
    openPull,
    pulls,
    remote,
    review: (number, login, body) => add(reviews, number, login, body, { pull_request_url: api(`/pulls/${number}`) }),
    /** Gives a login to a new account. */
    handOver: (login) => ids.delete(login),
    /** What Retinue has posted in a thread, as its readers see it. */
    replies: (number, list = comments) =>
      within(list, number).flatMap(({ body }) => body.match(/^<!-- retinue:\S+ -->\n\n(.*)$/s)?.[1] ?? []),
    repliesOnDiff: (number) => github.replies(number, inline),
    settings: (more) => ({
      repositories: ['acme/site'],
      api_url: server.url,
      git_url: server.url,
      poll_seconds: 0.05,
      pace_seconds: 0.005,
      ...more,
      access: { allow: ['alice'], ...more?.access },
    }),
    close() {
      close();
      if (repository) rmSync(repository.root, { recursive: true });
      const log = process.env.GITHUB_TRAFFIC;
      if (log) appendFileSync(log, server.traffic.map((exchange) => `${JSON.stringify(exchange)}\n`).join(''));
    },
  });
  return github;
}
