import { Lexer, Marked, type MarkedToken } from 'marked';

const { defaults } = new Marked({
  gfm: true,
  breaks: true,
  tokenizer: {
    // One tilde means "about" or a range, as in "3~5 or 7~9", and must not strike the words between.
    del: (source) => (source.startsWith('~~') ? false : undefined),
  },
  extensions: [
    {
      // CommonMark leaves **重点：**内容 as it is, since Chinese puts no space after its punctuation.
      name: 'chineseStrong',
      level: 'inline',
      tokenizer(source) {
        const [raw, text] = /^\*\*([^\s*][^*\n]*)\*\*/.exec(source) ?? [];
        if (!raw || !text || !/[\p{Script=Han}\u3000-\u303f\uff00-\uffef]/u.test(text)) return;
        return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) };
      },
    },
  ],
});

/** The top-level blocks of a text. One that is nested too deeply to parse is a single plain block. */
export function parse(text: string): MarkedToken[] {
  try {
    return new Lexer({ ...defaults }).lex(text) as MarkedToken[];
  } catch {
    return [{ type: 'html', raw: text, text, block: true, pre: false }];
  }
}

/** Whether a link may be handed to the system. */
export const isWebLink = (href: string) => /^(https?:\/\/|mailto:)/i.test(href);
