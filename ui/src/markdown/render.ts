// Builds nodes from parsed Markdown. No text ever becomes markup, and nothing is loaded from an address in it.
import type { MarkedToken, Token, Tokens } from 'marked';
import { openLink } from '../bridge';
import { attempt, toast } from '../kit/feedback.svelte';
import { common } from '../kit/strings';
import { marker, type Mark, type Marker } from './marks';
import { isWebLink } from './parse';

type Child = Node | string;

const LONGEST_COLOURED = 20_000;
const DEEPEST = 40;

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  children: Child[] = [],
  properties: Partial<HTMLElementTagNameMap[K]> = {},
) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) node.append(child);
  return node;
}

export function render(blocks: MarkedToken[], marks: Mark[] = []): DocumentFragment {
  const fragment = document.createDocumentFragment();
  for (const node of new Renderer(marker(marks)).all(blocks)) fragment.append(node);
  return fragment;
}

export function copy(text: string) {
  void attempt(navigator.clipboard.writeText(text).then(() => toast(common.copied)));
}

const entities = new Map<string, string>();

function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    if (!entities.has(entity)) {
      entities.set(entity, new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent ?? '');
    }
    return entities.get(entity) ?? entity;
  });
}

class Renderer {
  #depth = 0;

  constructor(private marks: Marker) {}

  all(tokens: Token[]): Child[] {
    if (this.#depth > DEEPEST) return tokens.map(({ raw }) => raw);
    this.#depth++;
    const nodes = tokens.flatMap((token) => this.one(token as MarkedToken));
    this.#depth--;
    return nodes;
  }

  one(token: MarkedToken): Child | Child[] {
    switch (token.type) {
      case 'space':
      case 'def':
        return [];
      case 'paragraph':
        return element('p', this.all(token.tokens));
      case 'heading':
        // One level for all, so that a reply's own outline cannot break the window's.
        return element('div', this.all(token.tokens), {
          role: 'heading',
          ariaLevel: '2',
          className: `depth-${token.depth}`,
        });
      case 'strong':
      case 'em':
      case 'del':
      case 'blockquote':
        return element(token.type, this.all(token.tokens));
      case 'br':
      case 'hr':
        return element(token.type);
      case 'list': {
        const items = token.items.map((item) => element('li', this.all(item.tokens)));
        return token.ordered ? element('ol', items, { start: Number(token.start) }) : element('ul', items);
      }
      case 'checkbox':
        return token.checked ? '☑ ' : '☐ ';
      case 'table':
        return this.table(token);
      case 'code':
        return codeBlock(token);
      case 'codespan':
        return element('code', this.marked(token.text));
      case 'link':
        return this.link(token.href, this.all(token.tokens));
      case 'image':
        return this.link(token.href, [token.text || token.href]);
      case 'html':
        if (/^<br\s*\/?>$/i.test(token.raw)) return element('br');
        return token.block ? element('p', this.marked(token.raw)) : token.raw;
      case 'text':
        return token.tokens ? this.all(token.tokens) : this.marked(decodeEntities(token.text));
      case 'escape':
        return token.text;
      default:
        return token.raw;
    }
  }

  marked(text: string): Child[] {
    return this.marks.split(text).map((part) => {
      if (typeof part === 'string') return part;
      const { text, title, onclick } = part;
      return onclick
        ? element('button', [text], { className: 'mark', title, onclick })
        : element('mark', [text], { title });
    });
  }

  link(href: string, children: Child[]): Child | Child[] {
    if (!isWebLink(href)) return children;
    const open = (event: MouseEvent) => {
      event.preventDefault();
      if (event.button < 2) void attempt(openLink(href));
    };
    const anchor = element('a', children, { href, title: href, onclick: open, onauxclick: open });
    const mark = this.marks.find(href);
    return mark && !anchor.querySelector('mark') ? element('mark', [anchor], { title: mark.title }) : anchor;
  }

  table({ header, rows }: Tokens.Table): Child {
    const row = (tag: 'th' | 'td', cells: Tokens.TableCell[]) =>
      element(
        'tr',
        cells.map(({ tokens, align }) => {
          const cell = element(tokens.length ? tag : 'td', this.all(tokens));
          cell.style.textAlign = align ?? '';
          return cell;
        }),
      );
    const body = element(
      'tbody',
      rows.map((cells) => row('td', cells)),
    );
    const table = element('table', [element('thead', [row('th', header)]), body]);
    return element('div', [table], { className: 'table', tabIndex: 0 });
  }
}

function codeBlock({ text, lang }: Tokens.Code): Child {
  const language = lang?.split(/\s/, 1)[0] ?? '';
  const code = element('code', [text]);
  if (language && text.length <= LONGEST_COLOURED) {
    void import('./colour').then(({ colour }) => code.isConnected && colour(code, language));
  }
  const button = element('button', [common.copy], { onclick: () => copy(text) });
  const bar = element('div', [element('span', [language]), button]);
  return element('div', [bar, element('pre', [code], { tabIndex: 0 })], { className: 'code' });
}
