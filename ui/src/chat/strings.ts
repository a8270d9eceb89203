import { plural, strings } from '../kit';
import type { Mode } from '../protocol';

export const t = strings({
  greeting: [
    (hour: number) => (hour < 5 || hour >= 18 ? 'Good evening' : hour < 12 ? 'Good morning' : 'Good afternoon'),
    (hour: number) => (hour < 5 || hour >= 18 ? '晚上好' : hour < 12 ? '早上好' : '下午好'),
  ],
  introduction: [
    (name: string) => `I’m ${name}. Tell me what you need, and I’ll put the right people on it.`,
    (name: string) => `我是${name}。告诉我你想做什么，我来安排合适的人。`,
  ],
  meetTeam: ['Meet the team', '认识团队'],
  starterResearch: [
    'Research how heat pumps cope with cold winters, and write me a one-page brief.',
    '调研热泵在严寒地区的表现，给我写一页简报。',
  ],
  starterDeck: [
    'Make a five-slide deck that explains compound interest to a teenager.',
    '做一份五页的幻灯片，向中学生讲清楚什么是复利。',
  ],
  starterTidy: ['Tidy my Downloads folder into subfolders by kind.', '把我的“下载”文件夹按类型整理好。'],
  messages: ['Messages', '消息'],
  message: [(name: string) => `Message ${name}`, (name: string) => `给${name}发消息`],
  you: ['You:', '你：'],
  thinking: ['Thinking…', '思考中…'],
  asking: ['Waiting for your answer…', '等你答复…'],
  earlier: ['Show earlier messages', '显示更早的消息'],
  latest: ['Go to the latest message', '回到最新消息'],
  stopReply: ['Stop the reply', '停止回复'],
  attach: ['Attach files', '添加附件'],
  detach: [(name: string) => `Remove ${name}`, (name: string) => `移除 ${name}`],
  dropHere: ['Drop to attach', '松开即可添加附件'],
  folder: [(name: string) => `Folder: ${name}`, (name: string) => `文件夹：${name}`],
  ownFolder: ['Chat’s own folder', '对话专属文件夹'],
  chooseFolder: ['Choose a folder…', '选择文件夹…'],
  chooseFolderHint: ['The team works only in the folders you choose', '团队只能在你选择的文件夹里工作'],
  addFolder: ['Add another folder…', '再添加一个文件夹…'],
  openFolder: [(name: string) => `Open ${name}`, (name: string) => `打开 ${name}`],
  leaveFolder: [(name: string) => `Stop using ${name}`, (name: string) => `不再使用 ${name}`],
  mode: [(name: string) => `Permissions: ${name}`, (name: string) => `权限：${name}`],
  basedOn: ['From', '来自'],
  unverified: ['Not found in the team’s reports', '在团队的报告中没有找到'],
  unverifiedNote: [
    (items: string[]) =>
      `${plural(items.length, 'item')} not found in the reports, so please check: ${items.join(', ')}`,
    (items: string[]) => `有 ${items.length} 处在报告中没有找到，请自行核对：${items.join('、')}`,
  ],
});

export const MODES: Mode[] = ['read-only', 'ask', 'edits', 'auto'];

export const modeNames: Record<Mode, string> = strings({
  'read-only': ['Look only', '只看不改'],
  ask: ['Ask first', '先问我'],
  edits: ['Edit freely', '可直接修改'],
  auto: ['Work alone', '自主工作'],
});

export const modeHints: Record<Mode, string> = strings({
  'read-only': ['Reads your files and changes nothing', '只读取文件，不做任何更改'],
  ask: ['Asks before changing a file or running a command', '更改文件或运行命令前都会先问你'],
  edits: ['Changes files, which you can undo. Asks before commands', '直接更改文件（可撤销），运行命令前会问你'],
  auto: ['Also runs commands and connected tools without asking', '运行命令和已连接的工具也不再询问'],
});
