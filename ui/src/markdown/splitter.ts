import type { MarkedToken } from 'marked';
import { parse } from './parse';

/** The most text that is parsed again for each addition. */
export const LONGEST_TAIL = 3000;

/** Cuts a growing text into blocks that can no longer change, and a short tail that still can. */
export class Splitter {
  #tail = '';

  push(more: string): { settled: MarkedToken[]; tail: MarkedToken[] } {
    // The parser drops carriage returns, and the lengths below must agree with it.
    this.#tail += more.replaceAll('\r', '');
    const blocks = parse(this.#tail);
    // An unfinished line can look like a new block and turn out not to be: "2" before "2. Next".
    const mayBeRow = blocks.at(-2)?.type === 'table' && blocks.at(-1)?.raw.trim() === '|';
    const open = startOfLast(blocks, this.#tail.length > LONGEST_TAIL && !mayBeRow ? 1 : 2);
    const settled = blocks.slice(0, open);
    const rest = blocks.slice(open);
    const first = rest[0]?.raw.trimEnd().split('\n', 1)[0] ?? '';
    const unsettledLength = rest.reduce((sum, { raw }) => sum + raw.length, 0);
    if (open > 0) {
      // Raw lengths can be off by a line end, so the block's own first line has the last word.
      const start = this.#tail.lastIndexOf(first, Math.max(0, this.#tail.length - unsettledLength) + 1);
      if (start < 0) return { settled: [], tail: blocks };
      this.#tail = this.#tail.slice(start);
    }
    if (this.#tail.length <= LONGEST_TAIL || !rest[0]) return { settled, tail: rest };
    const [head, tail] = cut(this.#tail, rest[0]);
    this.#tail = tail;
    return { settled: [...settled, ...parse(head)], tail: parse(tail) };
  }
}

function startOfLast(blocks: MarkedToken[], count: number): number {
  const starts = blocks.flatMap(({ type }, index) => (type === 'space' ? [] : [index]));
  return starts.at(-count) ?? 0;
}

/** Divides one overlong block, opening it again in the second part. The finished reply is shown without the seam. */
function cut(text: string, block: MarkedToken): [string, string] {
  const opening = block.type === 'table' ? 2 : block.type === 'code' && !block.codeBlockStyle ? 1 : 0;
  const reopen = text
    .split('\n', opening)
    .map((line) => `${line}\n`)
    .join('');
  const lastItem = block.type === 'list' ? text.lastIndexOf(block.items.at(-1)?.raw.trimEnd() ?? '') : -1;
  const places = [lastItem, text.lastIndexOf('\n') + 1, text.lastIndexOf(' ') + 1];
  const at = places.find((place) => place > text.length - LONGEST_TAIL / 2) ?? text.length;
  return [text.slice(0, at), (reopen.length < LONGEST_TAIL / 3 ? reopen : '') + text.slice(at)];
}
