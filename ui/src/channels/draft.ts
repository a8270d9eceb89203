export const CONSOLES = { feishu: 'https://open.feishu.cn', lark: 'https://open.larksuite.com' };

/** Names as people type a list of them. */
export const namesIn = (text: string) => text.split(/[\s,;，、；]+/).filter(Boolean);

const plain = (name: string) => name.trim().replace(/^@/, '').toLowerCase();
export const includesName = (names: string[], name: string) => names.some((each) => plain(each) === plain(name));
