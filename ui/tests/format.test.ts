import { afterEach, expect, test } from 'vitest';
import { bytes, cost, duration, fileName, parseNumber, relativePath, usage, visible } from '../src/kit/format';
import { isSubmit } from '../src/kit/keys';
import { setLanguage } from '../src/kit/language.svelte';

const spend = { calls: 2, tokens: 1500, usd: 0, unpriced: 0, unmetered: 0 };

setLanguage('en');
afterEach(() => setLanguage('en'));

test('an unknown or tiny cost is never shown as zero', () => {
  expect(cost(spend)).toBe('$0.00');
  expect(cost({ ...spend, unpriced: 2 })).toBe('cost unknown');
  expect(cost({ ...spend, usd: 0.5, unpriced: 1 })).toBe('$0.50 + unknown');
  expect(cost({ ...spend, usd: 0.0004 })).toBe('<$0.01');
  expect(usage({ ...spend, unmetered: 1 })).toBe('about 1.5K tokens · 2 model calls');
});

test('words follow the language', () => {
  expect(duration(65_000)).toBe('1m 5s');
  setLanguage('zh');
  expect(duration(65_000)).toBe('1 分 5 秒');
});

test('a number is read as people type it, or not at all', () => {
  const typed = ['2,000,000', '2.5', '2,5', '0,125', ' $10 ', '１２', '2 000', '.5', '', 'ten', '-1', '1.2.3', '1e9'];
  expect(typed.map(parseNumber)).toEqual([2e6, 2.5, 2.5, 0.125, 10, 12, 2000, 0.5, null, null, null, null, null]);
});

test('paths and sizes are shortened', () => {
  expect(['/a/b/c.md', 'C:\\a\\c.md', '/a/b/'].map(fileName)).toEqual(['c.md', 'c.md', 'b']);
  expect(relativePath('/a/b/c.md', ['/a'])).toBe('b/c.md');
  expect(relativePath('/ab/c.md', ['/a'])).toBe('/ab/c.md');
  expect([0, 999, 1500, 25_000_000].map(bytes)).toEqual(['0 B', '999 B', '1.5 kB', '25 MB']);
});

test('characters that hide or reorder a command are spelt out', () => {
  expect(visible('cat \u202Etxt.sh\rls\n\t中文')).toBe('cat ⟨U+202E⟩txt.sh⟨U+000D⟩ls\n\t中文');
});

test('only a plain Enter submits', () => {
  const enter = { key: 'Enter', keyCode: 13, isComposing: false, shiftKey: false };
  const others = [{ shiftKey: true }, { isComposing: true }, { keyCode: 229 }, { key: 'a' }];
  expect([{}, ...others].map((other) => isSubmit({ ...enter, ...other }))).toEqual([true, false, false, false, false]);
});
