import { strings } from '../kit';

export const t = strings({
  title: ['Model calls', '模型调用'],
  onlyThisChat: ['Only this chat', '只看本对话'],
  none: ['No calls yet', '还没有调用'],
  noneHint: ['Every request to a model is listed here, with its cost.', '每一次模型请求及其费用都会列在这里。'],
  tokens: [
    (input: string, cached: string, output: string) => `${input} in (${cached} cached) · ${output} out`,
    (input: string, cached: string, output: string) => `输入 ${input}（缓存命中 ${cached}）· 输出 ${output}`,
  ],
  noUsage: ['tokens unknown', '用量未知'],
  request: ['Request', '请求'],
  reply: ['Reply', '回复'],
  clipped: ['Only the end is shown. Copy gives all of it.', '这里只显示末尾部分，复制可得到全部内容。'],
});
