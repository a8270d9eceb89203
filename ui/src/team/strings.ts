import { strings } from '../kit';

export const t = strings({
  title: ['Your team', '你的团队'],
  intro: [
    (name: string) => `You only ever talk to ${name}, who knows whom to ask.`,
    (name: string) => `你只需要和${name}说话，该找谁由她来安排。`,
  ],
  problems: [
    'Some team files could not be read. Their last good versions are in use.',
    '有些团队文件无法读取，目前沿用上一个可用的版本。',
  ],
  readOnly: ['Usually only reads', '通常只读取文件'],
  writes: ['Can change files you allow', '可更改你允许的文件'],
  background: ['Works in the background', '在后台工作'],
  custom: ['Customised', '已自定义'],
  persona: ['Character and way of working', '性格与工作方式'],
  personaHint: ['These words guide every task from the next one on.', '这段文字会指导之后的每一项任务。'],
  restore: ['Restore the original', '恢复默认'],
  restoreTitle: ['Restore the original?', '恢复默认设定？'],
  restoreText: ['Your own wording will be lost.', '你自己写的内容将会丢失。'],
  model: ['Model', '模型'],
  worksWith: ['Works with', '使用的模型'],
  modelHint: [
    'A cheaper model suits routine work; a stronger one, hard work.',
    '常规工作可用便宜的模型，难的工作用更强的。',
  ],
  skills: ['Skills', '技能'],
});
