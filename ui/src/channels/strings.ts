import { strings } from '../kit';
import type { Channel, ChannelState, Decision, DeliveryState } from '../protocol';

export const channelNames: Record<Channel, string> = strings({
  github: ['GitHub', 'GitHub'],
  feishu: ['Feishu', '飞书'],
});

export const channelHints: Record<Channel, string> = strings({
  github: [
    'Issues, pull requests and reviews in repositories that you choose.',
    '你所选仓库中的 issue、拉取请求和评审。',
  ],
  feishu: ['Groups and direct chats, on Feishu or Lark.', '飞书或 Lark 的群聊和单聊。'],
});

export const stateNames: Record<ChannelState['kind'], string> = strings({
  not_set_up: ['Not connected', '未连接'],
  off: ['Paused', '已暂停'],
  connecting: ['Connecting', '正在连接'],
  listening: ['Listening', '正在接收'],
  failing: ['Trying again', '正在重试'],
});

export const decisionNames: Record<Decision, string> = strings({
  own: ['Her own', '她自己的消息'],
  bot: ['From a bot', '来自机器人'],
  stranger: ['Not allowed', '未获允许'],
  old: ['From before', '历史消息'],
  unsubscribed: ['Unsubscribed', '已退订'],
  observed: ['Not for her', '与她无关'],
  watched: ['Context', '作为背景'],
  pending: ['Deciding', '正在判断'],
  accepted: ['New task', '新任务'],
  answered: ['Answered', '已回答'],
  ignored: ['Left alone', '未处理'],
  routed: ['Passed on', '已转交'],
  stopped: ['Stopped', '已停止'],
  failed: ['Could not decide', '判断失败'],
});

export const decisionHints: Record<Decision, string> = strings({
  own: ['She wrote it.', '这是她写的。'],
  bot: ['Bots cannot give her work.', '机器人不能给她派活。'],
  stranger: ['This account was not among the people who may give her work.', '这个账号当时不在可以给她派活的名单里。'],
  old: ['It was written before the connection was on.', '它写于连接开启之前。'],
  unsubscribed: ['You had left this thread.', '你当时已退订这个话题。'],
  observed: ['It did not address her, so nothing was done.', '消息没有提到她，所以未做处理。'],
  watched: [
    'Shown to a task that follows this thread. It started nothing.',
    '已给关注此话题的任务参考，没有启动任何工作。',
  ],
  pending: ['She is reading it.', '她正在阅读。'],
  accepted: ['She gave it to the team.', '她把它交给了团队。'],
  answered: ['She replied herself.', '她自己回复了。'],
  ignored: ['She saw nothing to do.', '她认为无需处理。'],
  routed: ['It went to a task that was already on this.', '已转给正在处理此事的任务。'],
  stopped: ['Work in this thread was stopped at someone’s request.', '应要求，此话题中的工作已停止。'],
  failed: ['Nothing was posted.', '没有发出任何内容。'],
});

export const deliveryNames: Record<DeliveryState, string> = strings({
  waiting: ['Waiting to go', '等待发送'],
  sent: ['Delivered', '已送达'],
  failed: ['Not delivered', '未送达'],
  withheld: ['Held back', '已扣下'],
});

export const t = strings({
  connections: ['Where she can be reached', '在哪里可以找到她'],
  connectionsHint: [
    'She listens while Retinue is running. Your memory, calendar and other chats stay out of these threads.',
    'Retinue 运行时她才会接收。你的记忆、日历和其他对话不会进入这些话题。',
  ],
  connect: [(name: string) => `Connect ${name}`, (name: string) => `连接${name === 'GitHub' ? ' ' : ''}${name}`],
  edit: [(name: string) => `Edit ${name}`, (name: string) => `编辑 ${name}`],
  listen: [(name: string) => `Listen on ${name}`, (name: string) => `接收 ${name} 的消息`],
  disconnect: [(name: string) => `Disconnect ${name}`, (name: string) => `断开 ${name}`],
  disconnectText: [
    'Its tasks stop, its settings and secret are forgotten, and replies that have not gone out are held back. The chats stay.',
    '它的任务会停止，设置和密钥会被清除，尚未发出的回复会被扣下。对话会保留。',
  ],
  as: [(account: string) => `As ${account}`, (account: string) => `身份：${account}`],
  nobody: [
    'Nobody may give her work yet. Write to her there, then allow yourself in the inbox.',
    '还没有人可以给她派活。先在那边给她发条消息，再到收件箱里允许你自己。',
  ],
  step: [(n: number, of: number) => `Step ${n} of ${of}`, (n: number, of: number) => `第 ${n} 步，共 ${of} 步`],
  test: ['Test and continue', '测试并继续'],
  back: ['Back', '上一步'],
  finish: ['Start listening', '开始接收'],
  done: ['Done', '完成'],
  works: [
    (account: string) => `The connection works. She will write as ${account}.`,
    (account: string) => `连接正常。她将以 ${account} 的身份发言。`,
  ],

  githubToken: [
    'Make a fine-grained token for your repositories, with Issues, Pull requests and Contents set to “Read and write”. An account of her own is best.',
    '为你的仓库创建一个细粒度令牌，把 Issues、Pull requests 和 Contents 设为“Read and write”。最好给她单独注册一个账号。',
  ],
  openTokens: ['Make a token on GitHub', '去 GitHub 创建令牌'],
  token: ['Token', '令牌'],
  keptSafe: [
    'Kept in your system’s password store. No specialist ever sees it.',
    '保存在系统的密码库里，任何专家都看不到。',
  ],
  repositories: ['Repositories', '仓库'],
  repositoriesHint: [
    'As owner/name or a link, with spaces between them.',
    '写成 owner/name 或粘贴链接，多个用空格分开。',
  ],
  otherServer: ['Use another server', '使用其他服务器'],
  apiAddress: ['API address', 'API 地址'],
  gitAddress: ['Git address', 'Git 地址'],
  feishuApp: [
    'In the developer console, create a custom app, add the Bot feature, and give it these permissions:',
    '在开发者后台创建企业自建应用，添加“机器人”能力，并开通这些权限：',
  ],
  openConsole: ['Open the developer console', '打开开发者后台'],
  service: ['Service', '服务'],
  appId: ['App ID', 'App ID'],
  appSecret: ['App Secret', 'App Secret'],

  people: ['Who may give her work', '谁可以给她派活'],
  githubPeople: [
    'GitHub usernames. They call her with /retinue, or by mentioning her own account.',
    'GitHub 用户名。他们用 /retinue 或 @ 她的专用账号来叫她。',
  ],
  feishuPeople: [
    'Open IDs (ou_…). You can leave this empty and allow people from the inbox.',
    'Open ID（ou_…）。可以先留空，之后在收件箱里允许。',
  ],
  mode: ['What needs your approval', '哪些操作需要你批准'],
  folder: ['Folder', '文件夹'],
  githubFolder: [
    'Optional, and only read. What is in it may be quoted in a thread.',
    '可选，只读。其中的内容可能被引用到话题里。',
  ],
  feishuFolder: [
    'Optional. Tasks work in it, and may quote it in a chat.',
    '可选。任务会在其中工作，也可能把内容引用到聊天里。',
  ],
  choose: ['Choose…', '选择…'],
  pullRequests: ['Let her open pull requests', '允许她创建拉取请求'],
  pullRequestsHint: ['From a branch of her own. She never merges.', '只使用她自己的分支，绝不合并。'],
  unaddressed: ['Also read messages that don’t call her', '也处理没有叫她的消息'],
  unaddressedHint: ['Only from the people above. Each costs a model call.', '仅限上面这些人。每条都会调用一次模型。'],
  useTool: [(name: string) => `Let tasks use ${name}`, (name: string) => `允许任务使用 ${name}`],

  feishuLast: [
    'Retinue is now connecting. Keep it open, and finish in the developer console:',
    'Retinue 正在连接。请保持运行，并在开发者后台完成：',
  ],
  feishuEvents: ['Under Events, choose the long (persistent) connection.', '在“事件配置”中选择“使用长连接接收事件”。'],
  feishuEvent: ['Add the event im.message.receive_v1.', '添加事件 im.message.receive_v1。'],
  feishuPublish: ['Publish a version, then send the bot a message.', '发布版本，然后给机器人发一条消息。'],

  inbox: ['Inbox', '收件箱'],
  intro: [
    (name: string) => `What reached ${name} from GitHub and Feishu, and what came of it.`,
    (name: string) => `${name}从 GitHub 和飞书收到的消息，以及处理结果。`,
  ],
  show: ['Show', '显示'],
  forHer: ['For her', '找她的'],
  everything: ['Everything', '全部'],
  empty: ['No messages yet', '还没有消息'],
  emptyHint: ['When someone calls her in a thread, it shows here.', '有人在话题里叫她时，会显示在这里。'],
  notConnected: [
    'Connect GitHub or Feishu, and people you choose can give her work there.',
    '连接 GitHub 或飞书后，你指定的人就能在那里给她派活。',
  ],
  setUp: ['Connections', '连接设置'],
  older: ['Older', '更早'],
  newest: ['Newest', '最新'],
  openChat: ['Open chat', '打开对话'],
  openThere: [(name: string) => `Open on ${name}`, (name: string) => `在 ${name} 上打开`],
  reevaluate: ['Decide again', '重新判断'],
  unsubscribe: ['Unsubscribe', '退订'],
  subscribe: ['Subscribe again', '重新订阅'],
  allow: ['Allow this person', '允许此人'],
  allowTitle: [(name: string) => `Allow ${name}?`, (name: string) => `允许 ${name}？`],
  allowText: [
    'From now on they can give her work there. It runs on this computer, within your budget, with the folder and tools you gave that connection.',
    '之后此人可以在那里给她派活。工作在这台电脑上运行，花你的预算，使用你给该连接的文件夹和工具。',
  ],
  allowAction: ['Allow', '允许'],
  resend: ['Send again', '重新发送'],
  receipt: [
    (n: number, of: number) => (of > 1 ? `Receipt ${n}` : 'Receipt'),
    (n: number, of: number) => (of > 1 ? `回执 ${n}` : '回执'),
  ],
  outsideChat: [
    'This chat is a thread on another service. Everyone there reads her replies.',
    '这个对话是其他服务上的一个话题，那里的所有人都能看到她的回复。',
  ],
});
