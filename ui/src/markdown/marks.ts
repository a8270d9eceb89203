/** Words to point out. With `onclick` they become a button; without, a warning. */
export type Mark = { text: string; title: string; onclick?: () => unknown };

export type Marker = { split: (text: string) => (string | Mark)[]; find: (text: string) => Mark | undefined };

export function marker(marks: Mark[]): Marker {
  const byText = new Map(marks.filter(({ text }) => text).map((mark) => [mark.text, mark]));
  const patterns = [...byText.keys()].sort((a, b) => b.length - a.length).map(whole);
  const pattern = new RegExp(`(${patterns.join('|')})`);
  return {
    find: (text) => byText.get(text),
    split(text) {
      if (!byText.size) return [text];
      return text.split(pattern).map((part, index) => (index % 2 ? (byText.get(part) ?? part) : part));
    },
  };
}

/** A pattern for a text, which does not find 42 inside 1,420 or 42.5. */
function whole(text: string): string {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return `${/^\d/.test(text) ? '(?<!\\d[.,]?)' : ''}${escaped}${/\d$/.test(text) ? '(?![.,]?\\d)' : ''}`;
}
