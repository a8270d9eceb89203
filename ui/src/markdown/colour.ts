import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import { element } from './render';

const highlighter = createLowlight(common);

function build(node: RootContent): Node | string {
  if (node.type !== 'element') return node.type === 'text' ? node.value : '';
  return element('span', node.children.map(build), { className: [node.properties.className].flat().join(' ') });
}

export function colour(code: HTMLElement, language: string) {
  if (!highlighter.registered(language)) return;
  code.replaceChildren(...highlighter.highlight(language, code.textContent ?? '').children.map(build));
}
