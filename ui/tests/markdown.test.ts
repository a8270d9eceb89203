import type { MarkedToken, Token } from 'marked';
import { expect, test } from 'vitest';
import { marker } from '../src/markdown/marks';
import { isWebLink, parse } from '../src/markdown/parse';
import { LONGEST_TAIL, Splitter } from '../src/markdown/splitter';

const BLOCKS = [
  'A paragraph with **bold**, `code` and a [link](https://example.com).',
  'Two lines\nof one paragraph',
  '## A heading',
  'Underlined\n---',
  '- one\n- two\n  - nested\n\n- loose',
  '1. First\n\n2. Second\n\n10. Tenth',
  '```js\nconst a = 1;\n\n# not a heading\n```',
  '| a | b |\n|---|--:|\n| 1 | 2 |\n| 3 | 4 |',
  '> quoted\n> more',
  '    indented code',
  '---',
  '中文段落，**重点：**内容。',
  '<div>markup</div>',
];

function seeded(seed: number) {
  return (below: number) => (seed = (seed * 48271) % 2147483647) % below;
}

function stream(text: string, size: () => number) {
  const splitter = new Splitter();
  const settled: MarkedToken[] = [];
  let [tail, longestTail] = [[] as MarkedToken[], 0];
  for (let at = 0; at < text.length;) {
    const step = splitter.push(text.slice(at, (at += size())));
    settled.push(...step.settled);
    tail = step.tail;
    longestTail = Math.max(longestTail, tail.map(({ raw }) => raw).join('').length);
  }
  return { blocks: [...settled, ...tail].filter(({ type }) => type !== 'space'), longestTail };
}

const outline = (blocks: MarkedToken[]) =>
  blocks.filter(({ type }) => type !== 'space').map(({ type, raw }) => [type, raw.trim()]);
const inline = (text: string) => (parse(text)[0] as { tokens: Token[] }).tokens.map(({ type }) => type);

test('a reply has the same blocks however it was cut on the way', () => {
  const seed = 4242;
  const random = seeded(seed);
  for (let round = 0; round < 150; round++) {
    const text = Array.from({ length: 8 }, () => BLOCKS[random(BLOCKS.length)]).join(random(2) ? '\n\n' : '\n\n\n');
    const sent = round % 5 ? text : text.replaceAll('\n', '\r\n');
    expect(outline(stream(sent, () => 1 + random(12)).blocks), `seed ${seed}`).toEqual(outline(parse(text)));
  }
});

const many = (line: (index: number) => string) => Array.from({ length: 2000 }, (_, index) => line(index)).join('');

test.each([
  ['paragraph', many((index) => `word${index} `)],
  ['paragraph', many((index) => `没有空格word${index}。`)],
  ['code', '```js\n' + many((index) => `# word${index}\n`)],
  ['table', '| a | b |\n|---|---|\n' + many((index) => `| word${index} | x |\n`)],
  ['list', many((index) => `- word${index}\n  more\n`)],
])('one endless %s is never parsed again as a whole, and loses nothing', (type, text) => {
  const { blocks, longestTail } = stream(text, () => 200);
  expect(longestTail).toBeLessThanOrEqual(LONGEST_TAIL);
  expect(new Set(blocks.map((block) => block.type))).toEqual(new Set([type]));
  const words = (text: string) => text.match(/word\d+/g);
  expect(words(blocks.map(({ raw }) => raw).join(''))).toEqual(words(text));
});

test('bold text ends at Chinese punctuation', () => {
  expect(inline('**重点：**内容')).toEqual(['strong', 'text']);
  expect(inline('见**“附录”**一节')).toEqual(['text', 'strong', 'text']);
});

test('a single tilde is a range, and two strike through', () => {
  expect(inline('3~5 or 7~9')).not.toContain('del');
  expect(inline('~~gone~~')).toEqual(['del']);
});

test('a text nested beyond reason is still shown', () => {
  const text = '>'.repeat(20_000) + ' deep';
  expect(
    parse(text)
      .map(({ raw }) => raw)
      .join(''),
  ).toContain('deep');
});

test('only web and mail addresses become links', () => {
  const links = [
    'https://a.example',
    'MAILTO:a@b.example',
    'javascript:alert(1)',
    'file:///x',
    '//a.example',
    'data:,x',
  ];
  expect(links.filter(isWebLink)).toEqual(links.slice(0, 2));
});

test('a figure is marked only where it stands whole', () => {
  const [figure, share] = [
    { text: '42', title: '' },
    { text: '$1.5 (net)', title: '' },
  ];
  const parts = marker([figure, share]).split('1,420 and 42.5 and 3.42, but 42. Also $1.5 (net)');
  expect(parts).toEqual(['1,420 and 42.5 and 3.42, but ', figure, '. Also ', share, '']);
});
