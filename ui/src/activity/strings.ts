import { strings } from '../kit';

export const t = strings({
  title: ['Activity', '动态'],
  stopAll: ['Stop all', '全部停止'],
  today: ['Spent today', '今日花费'],
  ofBudget: [(limit: string) => `of ${limit}`, (limit: string) => `/ ${limit}`],
  nothing: ['Nobody is at work', '现在没有进行中的任务'],
  nothingHint: ['Tasks from all your chats show here while they run.', '所有对话里正在进行的任务都会显示在这里。'],
  modelCalls: ['Model calls', '模型调用'],
  limits: ['Limits', '限额'],
});
