import { plural, strings } from '../kit';
import type { ChangeKind, Pause, Status } from '../protocol';

export const t = strings({
  helper: ['Helper', '帮手'],
  aTask: ['An earlier task', '之前的任务'],
  plan: [(n: number) => `Plan of ${n} tasks`, (n: number) => `共 ${n} 项任务的计划`],
  planProgress: [
    (done: number, n: number) => `${done} of ${n} done`,
    (done: number, n: number) => `已完成 ${done}/${n}`,
  ],
  follows: ['After', '前置任务'],
  stop: ['Stop', '停止'],
  stopWhom: [(name: string) => `Stop ${name}`, (name: string) => `停止${name}的任务`],
  asking: ['Needs your answer', '等你答复'],
  thinking: ['Thinking…', '思考中…'],
  inReview: ['Being checked by the reviewer', '审核员正在核对'],
  holdAfter: [(name: string) => `Waiting for ${name}’s result`, (name: string) => `等待${name}的结果`],
  holdWriter: [
    (name: string) => `Waiting for ${name} to finish in this folder`,
    (name: string) => `等待${name}用完这个文件夹`,
  ],
  holdSlot: ['Waiting for a free place: the team is at its limit', '同时进行的任务已满，等待空位'],
  starting: ['About to start', '即将开始'],
  continue: ['Continue', '继续'],
  continueWithBudget: ['Continue with more budget', '追加预算并继续'],
  askAgain: ['Ask again', '再问一次'],
  answer: [(name: string) => `Answer ${name}`, (name: string) => `回答${name}`],
  followUp: [(name: string) => `Follow up with ${name}`, (name: string) => `向${name}追问或补充`],
  task: ['Task', '任务'],
  followUps: ['Added later', '后续补充'],
  steps: [(n: number) => plural(n, 'step'), (n: number) => `${n} 个步骤`],
  stepFailed: ['failed', '失败'],
  writing: ['Writing now', '正在输出'],
  report: ['Report', '报告'],
  files: ['Files', '文件'],
  open: ['Open', '打开'],
  showInFolder: ['Show in folder', '在文件夹中显示'],
  preview: [(name: string) => `Preview of ${name}`, (name: string) => `${name} 的预览`],
  noPreview: [
    (size: string) => `No preview for this file (${size}).`,
    (size: string) => `这个文件无法预览（${size}）。`,
  ],
  truncated: ['This is the beginning. Open the file for the rest.', '这里只是开头，打开文件可查看全部。'],
  changes: ['Changes to your files', '对你文件的更改'],
  undo: ['Undo', '撤销'],
  undone: ['Undone', '已撤销'],
  expired: ['Too old to undo', '时间太久，无法撤销'],
  undoTitle: ['Undo these changes?', '撤销这些更改？'],
  undoText: [
    (n: number) =>
      `${plural(n, 'change')} will be put back, and the task will stop. If you have edited one of these files since, you will be asked first.`,
    (n: number) => `将还原 ${n} 处更改，任务也会停止。如果你之后改过其中的文件，会先征求你的同意。`,
  ],
});

export const statusNames: Record<Status, string> = strings({
  queued: ['Queued', '排队中'],
  working: ['Working', '进行中'],
  waiting: ['Needs you', '等你处理'],
  done: ['Done', '已完成'],
  failed: ['Failed', '失败'],
  aborted: ['Stopped', '已停止'],
});

export const pauseReasons: Record<Pause, string> = strings({
  question: ['One question before going on', '继续之前有一个问题'],
  progress: ['Paused part of the way through.', '做到一半暂停了。'],
  unanswered: ['Nobody answered in time, so that step was not taken.', '没有及时得到答复，所以那一步没有执行。'],
  conflict: [
    'The files changed in the meantime, so this work could not be merged.',
    '文件在此期间被改动过，这次的成果无法合并。',
  ],
  ticket_budget: ['This task has used up its budget.', '这项任务的预算已用完。'],
  daily_budget: ['Today’s budget is used up.', '今天的预算已用完。'],
  turns: ['This has taken many steps, so it paused for you to check.', '步骤已经很多了，先暂停请你看看。'],
  loop: ['It kept repeating the same step, so it paused.', '一直在重复同一个步骤，所以暂停了。'],
  stall: ['Nothing happened for a long while, so it paused.', '很久没有进展，所以暂停了。'],
  stale: ['This was interrupted some time ago. Do you still want it?', '这项任务中断已有一段时间，还需要继续吗？'],
});

export const changeNames: Record<ChangeKind, string> = strings({
  create: ['New', '新建'],
  edit: ['Edit', '修改'],
  move: ['Move', '移动'],
  delete: ['Delete', '删除'],
});

/** What each tool does, in plain words. A tool that is not here goes by its own name. */
export const toolNames: Partial<Record<string, string>> = strings({
  read_file: ['Read', '阅读'],
  list_files: ['Look through', '查看'],
  search_files: ['Search files for', '在文件中搜索'],
  write_file: ['Write', '写入'],
  edit_file: ['Edit', '修改'],
  move_files: ['Move', '移动'],
  delete_files: ['Delete', '删除'],
  report: ['Report', '汇报'],
  use_skill: ['Consult the guide to', '查阅指南'],
  shell: ['Run', '运行'],
  web_search: ['Search the web for', '上网搜索'],
  fetch: ['Open', '打开'],
  query_table: ['Calculate from', '计算'],
  profile_table: ['Inspect', '检查表格'],
  draw_chart: ['Draw a chart', '绘制图表'],
  get_prices: ['Get prices for', '获取行情'],
  indicators: ['Work out indicators', '计算指标'],
  backtest: ['Backtest', '回测'],
  draw_prices: ['Draw a price chart', '绘制行情图'],
  translate_file: ['Translate', '翻译'],
  count_words: ['Count words', '统计字数'],
  story_status: ['Check the story so far', '查看故事进度'],
  make_theme: ['Design a theme', '设计主题'],
  extract_theme: ['Take the look from', '提取风格'],
  generate_image: ['Paint', '生成图片'],
  render_svg: ['Draw', '绘图'],
  speak: ['Record', '录音'],
  make_deck: ['Build the slides', '制作幻灯片'],
  make_document: ['Build the document', '制作文档'],
  make_workbook: ['Build the spreadsheet', '制作表格'],
  edit_office: ['Edit', '修改'],
});
