import { strings } from '../kit';
import type { InstallStage } from '../protocol';

export const t = strings({
  inUse: ['In use', '正在使用'],
  mainModel: ['Main model', '主模型'],
  mainHint: [
    'Everyone uses it, unless you choose another for them on the team page.',
    '所有人都用它，除非你在团队页面为某位成员另选模型。',
  ],
  test: ['Test', '测试'],
  testing: ['Testing…', '测试中…'],
  works: ['It works', '一切正常'],
  inherit: ['The main model', '主模型'],
  notChosen: ['None chosen', '未选择'],
  another: ['Another model…', '其他模型…'],
  use: ['Use', '使用'],
  services: ['Services', '模型服务'],
  servicesHint: [
    'Your messages and the files they need go to the service in use.',
    '你的消息和相关文件会发送给正在使用的服务。',
  ],
  noServices: ['No service is connected', '还没有连接任何服务'],
  noServicesHint: [
    'Add a key from OpenAI, Anthropic, DeepSeek or another provider.',
    '可以添加 OpenAI、Anthropic、DeepSeek 等服务商的密钥。',
  ],
  addService: ['Add a service', '添加服务'],
  removeTitle: [(name: string) => `Remove ${name}?`, (name: string) => `移除 ${name}？`],
  removeService: [
    'Its key is forgotten, and whoever used it will need another model.',
    '它的密钥会被清除，使用它的成员需要另选模型。',
  ],
  removeModel: ['It frees the space, and can be downloaded again.', '这会释放磁盘空间，以后可以重新下载。'],
  service: ['Service', '服务商'],
  custom: ['Another compatible service', '其他兼容的服务'],
  key: ['API key', 'API 密钥'],
  optionalKey: ['API key, if it needs one', 'API 密钥（如果需要）'],
  keyHint: ['Kept in this computer’s password store.', '保存在这台电脑的密码库里。'],
  address: ['Address', '地址'],
  api: ['It speaks', '接口类型'],
  model: ['Model', '模型'],
  modelName: ['Model name', '模型名称'],
  firstModel: ['Leave empty to use the first that it offers', '留空则使用它提供的第一个模型'],
  noModels: [
    'The service lists no models. Load one there, or type its name.',
    '这个服务没有列出任何模型。请先在那边加载一个，或直接输入模型名称。',
  ],
  connect: ['Connect', '连接'],
  network: ['Network', '网络'],
  proxy: ['Proxy', '代理'],
  proxyHint: ['Leave empty to use the system’s.', '留空则使用系统代理。'],
  builtin: ['On this computer', '本机模型'],
  builtinHint: [
    'Free and private. Slower and less able than the large services.',
    '免费且私密，但比大型服务慢，能力也弱一些。',
  ],
  recommended: ['Recommended', '推荐'],
  needs: [
    (download: string, memory: string) => `${download} to download · needs ${memory} of memory`,
    (download: string, memory: string) => `需下载 ${download} · 占用内存 ${memory}`,
  ],
  unfit: ['Too large for this computer.', '这台电脑带不动。'],
  download: ['Download', '下载'],
  pause: ['Pause', '暂停'],
  progress: [
    (done: string, total: string) => `${done} of ${total}`,
    (done: string, total: string) => `${done} / ${total}`,
  ],
  notDownloaded: [(name: string) => `${name} could not be downloaded`, (name: string) => `无法下载 ${name}`],
  tryInstead: [(name: string) => `Try ${name} instead`, (name: string) => `改用 ${name}`],
  otherWays: ['Use a mirror or a file of your own', '使用镜像站或自己的模型文件'],
  mirror: ['Mirror', '镜像站'],
  mirrorHint: [
    'Where huggingface.co is blocked or slow, downloads can come from a copy of it.',
    '如果 huggingface.co 无法访问或很慢，可以从它的镜像站下载。',
  ],
  ownFile: ['Choose a GGUF file…', '选择 GGUF 文件…'],
});

export const stageNames: Record<InstallStage, string> = strings({
  downloading: ['Downloading', '正在下载'],
  verifying: ['Checking the download', '正在校验'],
  importing: ['Getting it ready', '正在准备'],
});
