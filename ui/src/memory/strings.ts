import { strings } from '../kit';
import type { ProposalKind, ProposalState } from '../protocol';

export const t = strings({
  title: ['Memory', '记忆'],
  intro: [
    (name: string) => `What ${name} carries from one chat to the next. All of it is yours to read and remove.`,
    (name: string) => `${name}会带到下一次对话里的内容。你可以随时查看和删除。`,
  ],
  parts: ['Parts of this page', '本页的各个部分'],
  memories: ['About you', '关于你'],
  diary: ['Diary', '日记'],
  proposals: ['Proposals', '提议'],

  filter: ['Find an entry', '查找记忆'],
  add: ['Add an entry', '添加记忆'],
  edit: ['Edit entry', '编辑记忆'],
  text: ['What to remember', '要记住的内容'],
  isProfile: ['Part of my profile', '属于我的档案'],
  profile: ['Profile', '档案'],
  profileHint: ['Who you are. It comes first in every chat.', '你是谁。每次对话都会先想到这些。'],
  noProfile: ['Your name, home, work and family go here.', '你的名字、住处、工作和家人会记在这里。'],
  preferences: ['Preferences and facts', '偏好与其他'],
  preferencesHint: [
    'Taken only from what you said, never from a report or a web page.',
    '只来自你亲口说的话，绝不来自报告或网页。',
  ],
  noMemories: ['Nothing remembered yet', '还没有任何记忆'],
  noMemoriesHint: ['Say “remember that I prefer metric units” in any chat.', '在对话里说“记住我不吃香菜”试试。'],
  noMatch: ['No entry has those words.', '没有包含这些字词的记忆。'],
  youSaid: [(words: string) => `You said “${words}”`, (words: string) => `你说过：“${words}”`],
  forget: ['Forget this?', '忘掉这条记忆？'],

  diaryHint: [
    'Short notes to herself, to pick up where you left off. She keeps the latest 200.',
    '她写给自己的简短笔记，方便下次接着聊。最多保留 200 条。',
  ],
  clear: ['Clear diary', '清空日记'],
  clearQuestion: ['Clear the whole diary?', '清空全部日记？'],
  clearWarning: ['The notes cannot be brought back. Your chats stay.', '日记无法恢复。你的对话不受影响。'],
  noNotes: ['The diary is empty', '日记还是空的'],
  openChat: ['Open the chat', '打开对话'],
  secondHand: ['May rest on a report or file', '可能来自报告或文件'],

  noProposals: ['No proposals yet', '还没有提议'],
  noProposalsHint: [
    'She can suggest a skill, a new specialist, a change of manner or a setting. You decide, and can always revert.',
    '她可以提议新技能、新专家、调整性格或修改设置。由你决定，也随时可以撤销。',
  ],
  showChange: ['Show the change', '查看改动'],
  apply: ['Apply', '应用'],
  decline: ['Decline', '拒绝'],
  revert: ['Revert', '撤销'],
});

export const kinds: Record<ProposalKind, string> = strings({
  skill: ['Skill', '技能'],
  role: ['Specialist', '专家'],
  persona: ['Persona', '人设'],
  setting: ['Setting', '设置'],
  event: ['Calendar', '日历'],
});

export const states: Record<ProposalState, string> = strings({
  open: ['Waiting for you', '等你决定'],
  applied: ['Applied', '已应用'],
  declined: ['Declined', '已拒绝'],
  reverted: ['Reverted', '已撤销'],
});
