import type { Spend } from '../protocol';
import { locale } from './language.svelte';
import { common } from './strings';

/** Dollars. A cost too small for cents never reads as zero. */
export function money(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

/** A total's cost, saying so where some or all of it is unknown. */
export function cost({ usd, unpriced }: Spend): string {
  if (unpriced === 0) return money(usd);
  return usd > 0 ? common.partlyUnknown(money(usd)) : common.costUnknown;
}

export function compact(count: number): string {
  return count.toLocaleString(locale(), { notation: 'compact', maximumFractionDigits: 1 });
}

export function usage({ tokens, unmetered, calls }: Spend): string {
  return `${(unmetered ? common.aboutTokens : common.tokens)(compact(tokens))} · ${common.calls(calls)}`;
}

export function duration(millis: number): string {
  const seconds = Math.max(0, Math.round(millis / 1000));
  return common.duration(Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60);
}

export function bytes(count: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  const value = count / 1000 ** power;
  return `${value.toFixed(power > 0 && value < 10 ? 1 : 0)} ${units[power]}`;
}

export const date = (at: number) => new Date(at).toLocaleDateString(locale(), { dateStyle: 'medium' });

export const dateTime = (at: number) =>
  new Date(at).toLocaleString(locale(), { dateStyle: 'medium', timeStyle: 'short' });

export const fileName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** A path from the folder that holds it, or whole when none does. */
export function relativePath(path: string, folders: string[]): string {
  const folder = folders.find((folder) => path.startsWith(folder) && /^[\\/]./.test(path.slice(folder.length)));
  return folder ? path.slice(folder.length + 1) : path;
}

/** Spells out characters that would hide or reorder text which the person is asked to approve. */
export function visible(text: string): string {
  const spelt = (hidden: string) => `⟨U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`;
  return text.replace(/(?!\r?\n|\t)[\p{Cc}\p{Bidi_Control}\u200b\ufeff]/gu, spelt);
}

/** A number as people type it. `null` when it is none, or is ambiguous. */
export function parseNumber(text: string): number | null {
  const plain = text.normalize('NFKC').replace(/[\s$_]/g, '');
  if (/^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(plain)) return Number(plain.replaceAll(',', ''));
  return /^(\d+|\d*[.,]\d+)$/.test(plain) ? Number(plain.replace(',', '.')) : null;
}
