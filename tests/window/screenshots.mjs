// Takes the README's pictures from the real window. The model's words are scripted.
import { delegate, gate, openWindow, report, tool } from './support/window.mjs';

const TASKS = {
  analyst: 'Compare sales by shop for the last two quarters',
  writer: 'Write a one-page update for the partners',
  designer: 'Choose a look that suits a neighbourhood bakery',
  deck: 'Build a six-slide deck from the update',
};
const FINDINGS = `| Shop | Q3 | Q4 | Change |
|---|--:|--:|--:|
| Harbour Street | $84,200 | $101,900 | +21% |
| Market Hall | $58,700 | $54,000 | −8% |`;
const UPDATE = '# Partner update\n\nFigures to follow.\n';
const [never, analysed] = [gate(), gate()];

function script({ isAssistant, brief, last, turn }) {
  if (isAssistant) {
    if (last.includes('$101,900')) {
      return `Tomasz has the figures: **Harbour Street carried the quarter**, while Market Hall slipped.\n\n${FINDINGS}`;
    }
    if (turn > 0) return 'Four of us are on it. I’ll tell you as soon as the figures are in.';
    return delegate(
      { id: 'a', role: 'analyst', task: TASKS.analyst, background: true },
      { id: 'w', role: 'writer', task: TASKS.writer, background: true, writes: ['update.md'] },
      { id: 'd', role: 'designer', task: TASKS.designer, background: true, read_only: true },
      { role: 'document-engineer', task: TASKS.deck, background: true, after: ['w', 'd'] },
    );
  }
  if (brief.includes(TASKS.designer)) return turn ? [never] : tool('read_file', { path: 'brand-notes.md' });
  if (brief.includes(TASKS.analyst)) return [analysed, report(FINDINGS)];
  return [never];
}

const config = '[models.facts.scripted]\ninput_usd = 3.0\noutput_usd = 15.0\n';
const window = await openWindow({ script, config, files: { 'update.md': UPDATE, 'brand-notes.md': 'Warm.' } });
try {
  for (const title of ['Heat pumps in cold winters', 'Translate the lease into Chinese', 'Tidy my Downloads']) {
    const { conversation } = await window.call('new_conversation');
    await window.call('update_conversation', { conversation, title });
  }
  const conversation = await window.chatInFolder();
  await window.call('update_conversation', { conversation, title: 'Partners’ meeting' });
  await window.resize(1240, 900);
  await window.say(
    'The partners meet on Friday. How did our shops do last quarter? I need an update and a short deck.',
  );
  await window.find('.assistant', 'Four of us');
  analysed.open();
  await window.find('.assistant table');
  await window.gone('#streaming');
  for (const appearance of ['light', 'dark']) {
    await window.call('set_setting', { path: ['window', 'appearance'], value: appearance });
    await window.find(`html[data-theme=${appearance}]`);
    await window.screenshot(`docs/images/chat-${appearance}.png`);
  }
} finally {
  await window.close();
}
