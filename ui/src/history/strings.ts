import { plural, strings } from '../kit';

export const t = strings({
  title: ['Search', '搜索'],
  field: ['Search chats and reports', '搜索对话和报告'],
  start: ['Find anything that was said or reported', '查找说过的话和写过的报告'],
  startHint: ['Every word must occur. Put a phrase in quotation marks.', '多个词用空格隔开，结果会包含每一个词。'],
  nothing: ['Nothing found', '没有找到'],
  nothingHint: ['Try fewer or other words.', '试试少用几个词，或换个说法。'],
  found: [(n: number) => plural(n, 'result'), (n: number) => `${n} 条结果`],
  newest: [(n: number) => `The ${n} newest results`, (n: number) => `最新的 ${n} 条结果`],
  you: ['You', '你'],
  reportBy: [(name: string) => `Report by ${name}`, (name: string) => `${name}的报告`],
});
