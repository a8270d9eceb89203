import { plural, strings } from '../kit';
import type { McpState } from '../protocol';

export const t = strings({
  title: ['Your tools', '你的工具'],
  hint: [
    'MCP servers let the team use your other apps and services. A tool that may change something asks you first, unless the chat is set to Work alone.',
    'MCP 服务器让团队能使用你的其他应用和服务。可能产生改动的工具会先征求你的同意（“自主工作”模式除外）。',
  ],
  none: ['No tools yet', '还没有工具'],
  noneHint: [
    'Add a server by its command or address, or paste the settings from its instructions.',
    '用命令或地址添加服务器，或粘贴它的说明里给出的配置。',
  ],
  add: ['Add a server', '添加服务器'],
  paste: ['Paste settings', '粘贴配置'],
  edit: [(name: string) => `Edit ${name}`, (name: string) => `编辑 ${name}`],
  remove: [(name: string) => `Remove ${name}`, (name: string) => `移除 ${name}`],
  removeText: ['Its keys and sign-in are forgotten too.', '它的密钥和登录状态也会一并删除。'],
  use: [(name: string) => `Use ${name}`, (name: string) => `启用 ${name}`],
  tools: [(n: number) => plural(n, 'tool'), (n: number) => `${n} 个工具`],
  readOnly: ['Only reads', '只读'],
  check: ['Try it', '试一下'],
  signIn: ['Sign in', '登录'],
  signInAgain: ['Open the sign-in page again', '重新打开登录页'],
  signOut: ['Sign out', '退出登录'],

  json: ['The server’s settings, as JSON', '服务器配置（JSON）'],
  name: ['Name', '名称'],
  target: ['Command or address', '命令或地址'],
  env: ['Environment variables', '环境变量'],
  headers: ['Headers', '请求头'],
  pairsHint: ['One a line, as NAME=value. Optional.', '每行一个，格式为 名称=值。可不填。'],
  badLine: [
    (n: number) => `Line ${n} is not of the form NAME=value.`,
    (n: number) => `第 ${n} 行不是“名称=值”的格式。`,
  ],
  trust: [
    'A command runs on this computer with all your access, so add only servers that you trust. Keys go to your system’s password store.',
    '命令会以你的全部权限在本机运行，请只添加你信任的服务器。密钥会存入系统的密码库。',
  ],
  noKeyring: [
    'This computer has no password store for the server’s keys. Retinue can keep them until it closes.',
    '这台电脑没有可用的密码库来保存密钥。Retinue 可以暂存到退出为止。',
  ],
  thisRunOnly: ['Keep them until I quit', '暂存到退出'],
});

export const stateNames: Record<McpState['kind'], string> = strings({
  off: ['Off', '已关闭'],
  idle: ['Starts when needed', '用到时启动'],
  starting: ['Starting', '启动中'],
  running: ['Connected', '已连接'],
  needs_sign_in: ['Needs sign-in', '需要登录'],
  signing_in: ['Waiting for your browser', '等待浏览器'],
  failed: ['Not working', '无法使用'],
});
