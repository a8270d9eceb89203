import type { FailureCode } from '../protocol';
import { plural, strings } from './language.svelte';

/** Words that many features need. */
export const common = strings({
  add: ['Add', '添加'],
  back: ['Back', '返回'],
  cancel: ['Cancel', '取消'],
  close: ['Close', '关闭'],
  copy: ['Copy', '复制'],
  copied: ['Copied', '已复制'],
  delete: ['Delete', '删除'],
  edit: ['Edit', '编辑'],
  loading: ['Loading…', '加载中…'],
  remove: ['Remove', '移除'],
  retry: ['Try again', '重试'],
  save: ['Save', '保存'],
  saved: ['Saved', '已保存'],
  send: ['Send', '发送'],
  showMore: ['Show more', '显示更多'],
  showRest: [(n: number) => `Show more (${n.toLocaleString('en')} left)`, (n: number) => `显示更多（还有 ${n} 项）`],
  costUnknown: ['cost unknown', '费用未知'],
  partlyUnknown: [(known: string) => `${known} + unknown`, (known: string) => `${known} + 未知`],
  tokens: [(count: string) => `${count} tokens`, (count: string) => `${count} 词元`],
  aboutTokens: [(count: string) => `about ${count} tokens`, (count: string) => `约 ${count} 词元`],
  calls: [(n: number) => plural(n, 'model call'), (n: number) => `${n} 次模型调用`],
  duration: [
    (h: number, m: number, s: number) => (h ? `${h}h ${m}m` : m ? `${m}m ${s}s` : `${s}s`),
    (h: number, m: number, s: number) => (h ? `${h} 小时 ${m} 分` : m ? `${m} 分 ${s} 秒` : `${s} 秒`),
  ],
  differences: ['Differences', '差异'],
  modelSettings: ['Model settings', '模型设置'],
  extendToday: ['Add another day’s budget', '追加一天的预算'],
  numberNeeded: [
    (min: number) => `Enter a number, ${min} or more, such as 1500 or 2.5.`,
    (min: number) => `请输入不小于 ${min} 的数字，例如 1500 或 2.5。`,
  ],
  keyStored: ['Saved. Type here to replace it', '已保存。输入新的即可替换'],
  noKeyring: [
    (variable: string) =>
      `This computer has no password store that Retinue can use, so the key is kept only until you quit. To keep it for good, put it in the environment variable ${variable}.`,
    (variable: string) =>
      `这台电脑没有可用的密码库，密钥只保留到退出为止。如需长期使用，请把它放进环境变量 ${variable}。`,
  ],
});

export const failureTitles: Record<FailureCode, string> = strings({
  refused: ['That could not be done', '无法完成此操作'],
  no_model: ['No model is set up', '还没有设置模型'],
  bad_key: ['The key was not accepted', '密钥未被接受'],
  out_of_credit: ['The account is out of credit', '账户余额不足'],
  offline: ['The service could not be reached', '无法连接到服务'],
  busy: ['The service is too busy', '服务繁忙'],
  context_overflow: ['That is more than the model can hold', '内容超出了模型的容量'],
  stalled: ['The model stopped answering', '模型停止了响应'],
  cut_off: ['The reply was cut off', '回复被中断了'],
  provider: ['The service refused the request', '服务拒绝了这个请求'],
  budget: ['Today’s budget is used up', '今天的预算已用完'],
  no_keyring: ['The key could not be stored safely', '无法安全地保存密钥'],
  disk_full: ['The disk is full', '磁盘已满'],
  ledger_damaged: ['Retinue’s records are damaged', 'Retinue 的记录文件已损坏'],
  already_running: ['Retinue is already running', 'Retinue 已在运行'],
  internal: ['Something went wrong in Retinue', 'Retinue 出了点问题'],
});

/** What to do next. A refusal has none here, since its own message says it. */
export const failureAdvice: Record<FailureCode, string> = strings({
  refused: ['', ''],
  no_model: ['Choose the built-in model or add a key.', '请选择内置模型，或添加一个密钥。'],
  bad_key: ['Copy the key from your provider again, and paste it whole.', '请从服务商处重新复制密钥，并完整粘贴。'],
  out_of_credit: ['Add credit with your provider, or choose another model.', '请到服务商处充值，或换一个模型。'],
  offline: ['Check your connection, the address and any proxy, then try again.', '请检查网络、地址和代理，然后重试。'],
  busy: ['Wait a minute and try again, or choose another model.', '请稍等片刻再试，或换一个模型。'],
  context_overflow: [
    'Send less at once, start a new chat, or choose a larger model.',
    '请减少一次发送的内容、新建对话，或换一个容量更大的模型。',
  ],
  stalled: ['Try again. If it keeps happening, choose another model.', '请重试。如果反复出现，请换一个模型。'],
  cut_off: ['Try again, or ask for something shorter.', '请重试，或让它写得短一些。'],
  provider: ['Check the model’s name and address in settings.', '请在设置中检查模型名称和地址。'],
  budget: ['Add to it now, or go on tomorrow.', '可以现在追加，也可以明天再继续。'],
  no_keyring: ['Unlock your system’s password store, then try again.', '请解锁系统的密码库，然后重试。'],
  disk_full: ['Free some space, then try again.', '请腾出一些空间，然后重试。'],
  ledger_damaged: [
    'Your own files are untouched. Restore the file named below from a backup, or move it away to start afresh.',
    '你自己的文件不受影响。请从备份恢复下面提到的文件，或把它移走后重新开始。',
  ],
  already_running: ['Let the other copy finish or close it, then try again.', '请等另一个结束或将其关闭，然后重试。'],
  internal: ['Try again. If it keeps happening, restart Retinue.', '请重试。如果反复出现，请重启 Retinue。'],
});
