import { plural, strings } from '../kit';
import type { ScheduleState } from '../protocol';

const ORDINALS = ['', 'first', 'second', 'third', 'fourth', 'fifth'];
const ordinal = (n: number) => ORDINALS[n] ?? `${n}th`;

export const t = strings({
  title: ['Calendar', '日历'],
  parts: ['Parts of this page', '本页的各个部分'],
  events: ['Events', '日程'],
  schedules: ['Scheduled tasks', '定时任务'],

  previous: ['Previous month', '上个月'],
  next: ['Next month', '下个月'],
  today: ['Today', '今天'],
  import: ['Import', '导入'],
  export: ['Export', '导出'],
  imported: [(n: number) => `${plural(n, 'event')} imported`, (n: number) => `已导入 ${n} 个日程`],
  leftOut: ['These were left out:', '以下内容没有导入：'],
  exported: [(n: number) => `${plural(n, 'event')} exported`, (n: number) => `已导出 ${n} 个日程`],
  more: [(n: number) => `${n} more`, (n: number) => `另 ${n} 个`],
  nothingOn: [
    'Nothing on this day. Add an event, or just ask in a chat.',
    '这一天没有安排。可以新建日程，也可以在对话里直接说。',
  ],
  untitled: ['(No title)', '（无标题）'],
  hasReminder: ['Has a reminder', '有提醒'],

  newEvent: ['New event', '新建日程'],
  editEvent: ['Edit event', '编辑日程'],
  appliesTo: ['Applies to', '修改范围'],
  thisOne: ['This time only', '仅这一次'],
  allOfThem: ['Every time', '整个系列'],
  name: ['Title', '标题'],
  allDay: ['All day', '全天'],
  startDate: ['Start date', '开始日期'],
  startTime: ['Start time', '开始时间'],
  endDate: ['End date', '结束日期'],
  endTime: ['End time', '结束时间'],
  endsTooEarly: ['The end is before the start.', '结束时间早于开始时间。'],
  place: ['Place', '地点'],
  notes: ['Notes', '备注'],
  zone: ['Time zone', '时区'],
  anyZone: ['Wherever I am', '跟随我所在的时区'],
  deleteOne: ['Delete this event?', '删除这个日程？'],
  deleteAll: ['Delete this event, every time it occurs?', '删除整个系列的日程？'],

  reminder: ['Reminder', '提醒'],
  noReminder: ['None', '不提醒'],
  atStart: ['At the start', '开始时'],
  before: [(span: string) => `${span} before`, (span: string) => `提前${span}`],
  after: [(span: string) => `${span} after the start`, (span: string) => `开始后${span}`],
  onTheDay: ['On the day, at 9:00', '当天 9:00'],
  dayBefore: ['The day before, at 9:00', '前一天 9:00'],

  repeat: ['Repeat', '重复'],
  never: ['Never', '不重复'],
  repeatEnds: ['Stop repeating', '结束重复'],
  noEnd: ['Never', '永不'],
  onADate: ['On a date', '到某一天'],
  lastDate: ['Last date', '最后一天'],
  everyWeekday: ['Every weekday', '每个工作日'],
  every: [
    (n: number, period: string, on: string) => `Every ${n === 1 ? period : plural(n, period)}${on && ` on ${on}`}`,
    (n: number, period: string, on: string) =>
      `每${n === 1 ? period.replace('个', '') : ` ${n} ${period}`}${on && `的${on}`}`,
  ],
  nthWeekday: [(n: number, day: string) => `the ${ordinal(n)} ${day}`, (n: number, day: string) => `第 ${n} 个${day}`],
  lastWeekday: [
    (n: number, day: string) => `the ${n === 1 ? '' : `${ordinal(n)} `}last ${day}`,
    (n: number, day: string) => `${n === 1 ? '最后一' : `倒数第 ${n} `}个${day}`,
  ],
  dayOfMonth: [(day: string) => `day ${day}`, (day: string) => `${day} 号`],
  times: [
    (rule: string, n: number) => `${rule}, ${plural(n, 'time')}`,
    (rule: string, n: number) => `${rule}，共 ${n} 次`,
  ],
  until: [
    (rule: string, day: string) => `${rule}, until ${day}`,
    (rule: string, day: string) => `${rule}，到${day}为止`,
  ],

  schedulesHint: [
    'They run while Retinue is open, in the tray too. One that was missed is made up once.',
    'Retinue 开着（包括在托盘里）时才会执行。错过的只补一次。',
  ],
  newSchedule: ['New scheduled task', '新建定时任务'],
  noSchedules: ['Nothing is scheduled', '还没有定时任务'],
  noSchedulesHint: [
    'Say “every weekday at 8, find me the news on electric cars” in any chat.',
    '在对话里说“每个工作日早上 8 点，帮我查电动车的新闻”试试。',
  ],
  task: ['What to do', '要做的事'],
  who: ['Who does it', '由谁来做'],
  budget: ['Budget for each run', '每次的预算'],
  dollars: ['USD', '美元'],
  folder: ['Folder', '文件夹'],
  ownFolder: ['One of its own', '它自己的文件夹'],
  choose: ['Choose…', '选择…'],
  mayChange: ['May change files there without asking', '可以直接修改其中的文件'],
  schedule: ['Schedule it', '确定'],
  readsOnly: ['Changes no files', '不修改文件'],
  changes: [(folder: string) => `May change files in ${folder}`, (folder: string) => `可以修改 ${folder} 中的文件`],
  upTo: [(money: string) => `Up to ${money} a run`, (money: string) => `每次最多 ${money}`],
  nextRun: [(time: string) => `Next: ${time}`, (time: string) => `下次：${time}`],
  underWay: ['Under way', '进行中'],
  results: ['Results', '查看结果'],
  runNow: ['Run now', '立即执行'],
  pause: ['Pause', '暂停'],
  resume: ['Resume', '恢复'],
  deleteSchedule: ['Delete this scheduled task?', '删除这个定时任务？'],
});

export const periods: Record<string, string> = strings({
  MINUTELY: ['minute', '分钟'],
  HOURLY: ['hour', '小时'],
  DAILY: ['day', '天'],
  WEEKLY: ['week', '周'],
  MONTHLY: ['month', '个月'],
  YEARLY: ['year', '年'],
});

export const scheduleStates: Record<ScheduleState, string> = strings({
  active: ['On', '已开启'],
  paused: ['Paused', '已暂停'],
  failing: ['Paused after three failures', '连续失败三次，已暂停'],
  missed: ['Missed', '已错过'],
  finished: ['Finished', '已结束'],
});
