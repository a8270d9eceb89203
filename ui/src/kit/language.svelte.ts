import type { Bilingual, Language } from '../protocol';

const system = (): keyof Bilingual => (globalThis.navigator?.language.startsWith('zh') ? 'zh' : 'en');

let current = $state(system());

export const language = () => current;
export const locale = () => (current === 'zh' ? 'zh-CN' : 'en');

export function setLanguage(choice: Language) {
  current = choice === 'system' ? system() : choice;
}

/** The side of a text from the engine that the person reads. */
export const local = (text: Bilingual) => text[current] || text.en;

type Text = string | ((...values: never[]) => string);
type Widened<T> = T extends string ? string : T;

/** A feature's string table. Each entry is `[English, Chinese]`, and reading one follows the language. */
export function strings<const T extends Record<string, readonly [Text, Text]>>(table: T) {
  const entries = Object.entries(table).map(([key, [en, zh]]) => [key, { get: () => (current === 'zh' ? zh : en) }]);
  return Object.defineProperties({}, Object.fromEntries(entries)) as { readonly [K in keyof T]: Widened<T[K][0]> };
}

/** "1 file", "1,000 files". */
export const plural = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
