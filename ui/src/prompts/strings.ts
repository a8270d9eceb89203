import { nameOf } from '../cards/describe';
import { plural, shortcut, strings } from '../kit';
import type { Action, Caution, ChangeKind, Prompt } from '../protocol';
import { app } from '../state/app.svelte';

const ENGLISH_VERBS = { create: 'create', edit: 'edit', move: 'move', delete: 'delete', mixed: 'change' };
const CHINESE_VERBS = { create: '新建', edit: '修改', move: '移动', delete: '删除', mixed: '更改' };

export const t = strings({
  wants: [
    (name: string, what: string) => `${name} wants to ${what}`,
    (name: string, what: string) => `${name}想要${what}`,
  ],
  change: [
    (kind: ChangeKind | 'mixed', n: number) => `${ENGLISH_VERBS[kind]} ${plural(n, 'file')}`,
    (kind: ChangeKind | 'mixed', n: number) => `${CHINESE_VERBS[kind]} ${n} 个文件`,
  ],
  new_files: ['create new files here', '在这些位置新建文件'],
  read_secret: ['read a file that may hold secrets', '读取可能含有密码或密钥的文件'],
  command: ['run a command', '运行一条命令'],
  tool: ['use a connected tool', '使用一个已连接的工具'],
  fetch: ['open a web address', '打开一个网址'],
  folder: ['work in another folder', '在另一个文件夹里工作'],
  proposal: ['make a change to Retinue', '对 Retinue 做一项改动'],
  schedule: ['run a task at set times', '定时执行一项任务'],
  batch: ['do the same task many times', '批量执行同一项任务'],
  batchItems: [
    (n: number, examples: string) => `${plural(n, 'item')}: ${examples}`,
    (n: number, examples: string) => `共 ${n} 项：${examples}`,
  ],
  batchCost: [
    (usd: string, most: string) => `It will cost roughly ${usd}, and pauses at ${most}.`,
    (usd: string, most: string) => `预计花费约 ${usd}，达到 ${most} 时暂停。`,
  ],
  batchTokens: [
    (tokens: string, most: string) =>
      `The price is unknown. It will use roughly ${tokens} tokens, and pauses at ${most}.`,
    (tokens: string, most: string) => `价格未知。预计使用约 ${tokens} 词元，达到 ${most} 时暂停。`,
  ],
  runsAt: [
    (times: string[]) => `First runs: ${times.join('; ')}`,
    (times: string[]) => `最近几次：${times.join('；')}`,
  ],
  mayRead: [(folders: string) => `It may only read ${folders}.`, (folders: string) => `只能读取 ${folders}。`],
  mayChange: [
    (folders: string) => `It may change files in ${folders} without asking.`,
    (folders: string) => `可以不经询问更改 ${folders} 中的文件。`,
  ],
  eachRun: [
    (name: string, usd: string, tokens: string) => `${name} does it, for at most ${usd} or ${tokens} tokens a run.`,
    (name: string, usd: string, tokens: string) => `由${name}执行，每次最多花费 ${usd} 或 ${tokens} 词元。`,
  ],
  network: ['It will be able to reach the internet.', '这条命令将可以访问互联网。'],
  fetchWhy: [
    'This address came from neither you nor a search, and could carry something from your files.',
    '这个网址既不是你给的，也不是搜索得到的，可能夹带你文件里的内容。',
  ],
  inChat: [(title: string) => `In “${title}”`, (title: string) => `来自“${title}”`],
  confirm: ['Confirm', '确认'],
  once: ['Allow once', '允许一次'],
  ticket: ['For this task', '本任务内允许'],
  always: ['Always in this folder', '此文件夹内总是允许'],
  deny: ['Deny', '拒绝'],
  timeLeft: ['With no answer by then, it will not be done', '到时仍未答复，就不会执行'],
  position: [(at: number, n: number) => `${at} of ${n}`, (at: number, n: number) => `${at}/${n}`],
  byKeyboard: [(keys: string) => `${keys} to answer by keyboard`, (keys: string) => `按 ${keys} 用键盘答复`],
  show: ['Show', '查看'],
  next: ['Next request', '下一个请求'],
  howToAnswer: [
    () => `Answer in Retinue. ${shortcut('.')} goes to the request.`,
    () => `请在 Retinue 中答复。按 ${shortcut('.')} 可跳到该请求。`,
  ],
});

export const cautions: Record<Caution, string> = strings({
  cannot_undo: ['This cannot be undone.', '此操作无法撤销。'],
  no_sandbox: [
    'This computer cannot fence commands in, so this one can reach everything that you can.',
    '这台电脑无法隔离命令，因此它能访问你能访问的一切。',
  ],
  secret: ['Files like this usually hold passwords or keys.', '这类文件通常保存着密码或密钥。'],
  discards_edits: [
    'These files were edited after the task. Undoing it discards those edits.',
    '这些文件在任务之后又被修改过，撤销任务会丢弃这些修改。',
  ],
  runs_by_itself: ['A file like this can run by itself later.', '这类文件以后可能会自动运行。'],
});

function wish(action: Action): string {
  if (action.kind !== 'change') return t[action.kind];
  const [kind = 'mixed', another] = new Set(action.changes.map(({ kind }) => kind));
  return t.change(another ? 'mixed' : kind, action.changes.length);
}

export const askerOf = ({ ticket }: Prompt) => (ticket ? (app.cards.get(ticket)?.role ?? null) : 'assistant');

export const promptTitle = (prompt: Prompt) => t.wants(nameOf(askerOf(prompt)), wish(prompt.action));
