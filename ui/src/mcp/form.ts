// A server's settings as the form's three texts, and back.
import type { McpServer } from '../protocol';

export const isAddress = (target: string) => /^(https?:\/\/|\$\{URL_*\}$)/.test(target.trim());

const quoted = (word: string) => (/^[^\s"']+$/.test(word) ? word : `"${word.replaceAll('"', `"'"'"`)}"`);

export function targetOf({ url, command, args = [] }: McpServer): string {
  return url ?? (command ? [command, ...args].map(quoted).join(' ') : '');
}

export function pairsOf({ url, env, headers }: McpServer): string {
  return Object.entries((url ? headers : env) ?? {})
    .map(([name, value]) => `${name}=${value}`)
    .join('\n');
}

/** The settings, or the number of the first line that is no pair. What the form does not show is kept. */
export function serverFrom(earlier: McpServer, target: string, pairs: string): McpServer | number {
  const values: Record<string, string> = {};
  for (const [index, line] of pairs.split('\n').entries()) {
    const [, name, , value] = /^\s*(?:export\s+)?([\w.-]+)\s*[=:]\s*(["']?)(.*?)\2\s*$/.exec(line) ?? [];
    if (name) values[name] = value ?? '';
    else if (line.trim()) return index + 1;
  }
  const kept = { ...earlier, command: undefined, args: undefined, url: undefined, env: undefined, headers: undefined };
  return isAddress(target)
    ? { ...kept, url: target.trim(), headers: values }
    : { ...kept, command: target, env: values };
}
