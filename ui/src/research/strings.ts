import { strings } from '../kit';
import type { CitationVerdict, SearchService, SourceKind } from '../protocol';

export const t = strings({
  webSearch: ['Search service', '搜索服务'],
  webSearchHint: [
    'Research also looks in the chat’s folder. Only the search words go to the service.',
    '调研也会查找对话的文件夹。只有搜索词会发给搜索服务。',
  ],
  service: ['Search with', '搜索方式'],
  key: ['API key', 'API 密钥'],
  address: ['Address', '地址'],
  getKey: ['Get a key', '获取密钥'],
  use: ['Check and use', '检查并使用'],
  check: ['Check', '检查'],
  inUse: ['In use', '使用中'],
  works: [(name: string) => `${name} works, and is now in use`, (name: string) => `${name} 可用，已启用`],
  hosts: ['Private sites', '内网站点'],
  hostsHint: [
    'Retinue does not open pages on this computer or your own network, unless you list the site here.',
    'Retinue 不会打开本机或内网的页面，除非你把站点列在这里。',
  ],
  host: ['Site to allow', '要允许的站点'],
  removeHost: [(host: string) => `Remove ${host}`, (host: string) => `移除 ${host}`],

  offer: ['Where should research look?', '调研可以搜索哪里？'],
  offerText: [
    'For now it can search only Wikipedia and your folder. With a search service it can search the whole web, and that service sees the search words.',
    '目前只能搜索维基百科和你的文件夹。启用搜索服务后可以搜索全网，搜索词会发给该服务。',
  ],
  tryTavily: ['Try Tavily free', '免费试用 Tavily'],
  ownKey: ['Use my own key', '使用我的密钥'],
  wikipediaOnly: ['Wikipedia only', '只用维基百科'],

  citation: [(n: number) => `Citation ${n}`, (n: number) => `引用 ${n}`],
  quoted: [(words: string) => `The report quotes “${words}”`, (words: string) => `报告的引文是：“${words}”`],
  closest: ['The closest passage in the source', '来源中最接近的段落'],
  saved: [(when: string) => `As read on ${when}`, (when: string) => `读取于 ${when}`],
  previous: ['Previous citation', '上一条引用'],
  next: ['Next citation', '下一条引用'],
  openPage: ['Open the page', '打开网页'],
  openFile: ['Open the file', '打开文件'],
});

export const serviceNames: Record<SearchService, string> = strings({
  wikipedia: ['Wikipedia only', '只用维基百科'],
  tavily_trial: ['Tavily, free trial', 'Tavily 免费试用'],
  tavily: ['Tavily', 'Tavily'],
  brave: ['Brave Search', 'Brave 搜索'],
  bocha: ['Bocha', '博查'],
  searxng: ['SearXNG', 'SearXNG'],
});

export const serviceHints: Record<SearchService, string> = strings({
  wikipedia: ['Needs no key. Good for background, poor for news.', '无需密钥。适合查背景，不适合查新闻。'],
  tavily_trial: [
    'The whole web, with no key. The limit is shared with others, so Wikipedia stands in when it is used up.',
    '搜索全网，无需密钥。额度与他人共用，用完时改用维基百科。',
  ],
  tavily: ['The whole web, with a key of your own.', '搜索全网，使用你自己的密钥。'],
  brave: ['The whole web, with a key of your own.', '搜索全网，使用你自己的密钥。'],
  bocha: ['The Chinese web, with a key of your own.', '搜索中文网页，使用你自己的密钥。'],
  searxng: ['A search server that you run. It must allow JSON results.', '你自己运行的搜索服务器，需开启 JSON 结果。'],
});

export const verdicts: Record<CitationVerdict, string> = strings({
  verified: ['These words are in the source', '引文与来源一致'],
  not_in_source: ['These words are not in the source', '来源中没有这段引文'],
  never_read: ['This source was never read', '这个来源从未被读取'],
  no_quotation: ['Nothing is quoted, so nothing could be checked', '没有引文，无法核对'],
});

export const sourceKinds: Record<SourceKind, string> = strings({
  page: ['Web page', '网页'],
  file: ['Your file', '你的文件'],
  tool: ['From one of your tools', '来自你的工具'],
  excerpt: ['Search excerpt only', '仅搜索摘要'],
});
