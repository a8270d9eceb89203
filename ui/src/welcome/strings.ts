import { strings } from '../kit';

export const t = strings({
  title: ['Welcome to Retinue', '欢迎使用 Retinue'],
  intro: [
    'One assistant to talk to, and a team of specialists to do the work. You approve what matters, and can undo what they change.',
    '你只和一位助理说话，活儿由一整个专家团队来做。要紧的事由你批准，改过的文件都能撤销。',
  ],
  question: ['First, they need a model to think with.', '首先，给他们选一个用来思考的模型。'],
  builtin: ['Use the built-in model', '使用内置模型'],
  builtinHint: [
    'Free, with no account. It runs on this computer after one download, and suits simple jobs.',
    '免费，无需账号。下载一次后在本机运行，适合简单的任务。',
  ],
  key: ['Use my key', '使用我的密钥'],
  keyHint: [
    'OpenAI, Anthropic, Gemini, DeepSeek, Qwen, Ollama and more. Faster and far more able.',
    '支持 OpenAI、Anthropic、Gemini、DeepSeek、通义千问、Ollama 等，更快也更强。',
  ],
  behindProxy: ['I need a proxy', '我需要使用代理'],
  otherLanguage: ['中文', 'English'],
});
