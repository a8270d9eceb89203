// The features that need nothing beyond this computer.
import { join } from 'node:path';

import { calendar, csv, ORDER_COLUMNS, orders, prices, report, times, words } from '../inputs.mjs';
import { put } from '../program.mjs';

export async function files(open, count) {
  const { folder, as, undo } = await open();
  const [writer, developer] = [as('writer'), as('developer')];
  times(count, (at) => put(join(folder, `box-${at % 100}/${at}.${['txt', 'md'][at % 2]}`), words(300)));
  await writer.job('a task with no tool', []);
  await writer.use('list_files', { glob: '*.md' });
  await writer.use('search_files', { pattern: 'no such words' });
  await writer.use('move_files', { moves: [{ from: '**/*.{txt,md}', to: 'sorted/{ext}/' }] });
  await undo('undo the moves');
  await writer.use('delete_files', { paths: ['**/*.txt'] });
  await undo('undo the deletion');
  await developer.use('shell', { command: 'echo changed > box-0/0.txt' }, 'shell, in a private copy');
  put(join(folder, 'long.txt'), `${report(count / 10)} THE END`);
  await writer.use('edit_file', { path: 'long.txt', old: 'THE END', new: 'The end' });
  await writer.use('count_words', { path: 'long.txt' });
}

export async function documents(open, pages) {
  const { folder, as } = await open();
  const [engineer, designer] = [as('document-engineer'), as('designer')];
  put(join(folder, 'report.md'), report(pages));
  for (const kind of ['docx', 'pdf']) {
    await engineer.use('make_document', { path: 'report.md', output: `report.${kind}` }, `make_document, ${kind}`);
    await engineer.use('read_file', { path: `report.${kind}` }, `read_file, ${kind}`);
  }
  const edits = [{ op: 'insert', after: `Part ${pages}`, text: 'One more line.' }];
  await engineer.use('edit_office', { path: 'report.docx', edits });
  const slides = times(Math.min(pages, 100), () => ({ title: words(4), bullets: times(4, () => words(7)) }));
  await engineer.use('make_deck', { output: 'deck.pptx', slides });
  await engineer.use('read_file', { path: 'deck.pptx' }, 'read_file, pptx');
  await designer.use('extract_theme', { path: 'deck.pptx' });
  await designer.use('make_theme', { name: 'Moss', base: 'forest' });
  for (const kind of ['md', 'docx'])
    await as('translator').use('translate_file', { path: `report.${kind}`, to: 'fr' }, `translate_file, ${kind}`);
  put(join(folder, 'story/bible.md'), words(400));
  times(pages, (at) => put(join(folder, `story/chapters/${at + 1}.md`), report(5)));
  await as('novelist').use('story_status', { path: 'story' });
}

export async function tables(open, rows) {
  const { folder, as } = await open();
  const [analyst, engineer, quant] = [as('analyst'), as('document-engineer'), as('quant')];
  put(join(folder, 'orders.csv'), csv([ORDER_COLUMNS, ...orders(rows)]));
  put(join(folder, 'prices.csv'), prices(rows));
  const sql = 'SELECT product, sum(quantity * price) AS sales FROM data GROUP BY 1';
  await analyst.use('profile_table', { path: 'orders.csv' });
  await analyst.use('query_table', { path: 'orders.csv', sql });
  await analyst.use('draw_chart', { path: 'orders.csv', sql, kind: 'bar' });
  await engineer.use('make_workbook', { output: 'orders.xlsx', sheets: [{ name: 'Orders', from: 'orders.csv' }] });
  await analyst.use('query_table', { path: 'orders.xlsx', sql }, 'query_table, xlsx');
  await analyst.use('read_file', { path: 'orders.xlsx' }, 'read_file, xlsx');
  await quant.use('indicators', { path: 'prices.csv', indicators: ['sma(50)', 'rsi(14)', 'macd', 'bollinger'] });
  await quant.use('backtest', { path: 'prices.csv', enter: 'sma(20) > sma(50)' });
  await quant.use('draw_prices', { path: 'prices.csv' });
}

export async function personal(open, count) {
  const { folder, call, quietly } = await open();
  const path = join(folder, 'calendar.ics');
  const { conversation } = await quietly('new_conversation', { folder });
  const say = async () => {
    await quietly('send', { conversation, text: words(20) });
    await quietly('settle', { conversation });
  };
  put(path, calendar(count));
  await call('import_calendar', { path });
  await call('agenda', { from: Date.now(), to: Date.now() + 42 * 86_400_000 }, 'six weeks of the calendar');
  await call('export_calendar', { path: `${path}.out.ics` });
  for (let at = 0; at < count; at++) await quietly('save_memory', { text: `${words(12)} ${at}`, profile: false });
  await call('memories');
  await open.time('a message, with recall', say);
  for (let at = 0; at < count / 100; at++) await say();
  await call('search_history', { query: 'copper anchor' });
  await call('export_conversation', { conversation, path: join(folder, 'chat.md') });
  await call('delete_conversation', { conversation });
}

/** Each item reports at once. */
export async function batch(open, count) {
  const { folder, quietly } = await open();
  const { conversation } = await quietly('new_conversation', { folder, mode: 'auto' });
  times(count, (at) => put(join(folder, `in/${at}.txt`), words(300)));
  await open.time('a batch', async () => {
    const batch = { task: 'Read {file}', files: ['in'], read_only: true };
    const ticket = await quietly('start_batch', { conversation, batch, accepted: true });
    await quietly('settle', { conversation });
    const { done } = await quietly('batch', { ticket });
    if (done !== count) throw new Error(`${done} of ${count} items are done`);
  });
}

export async function schedules(open, count) {
  const { folder, call, quietly } = await open();
  const timing = { start: '2020-01-01T08:00', repeat: 'FREQ=YEARLY' };
  const terms = () => ({ task: words(8), role: null, timing, folders: [folder], read_only: true, usd: 1, tokens: 1e5 });
  let schedule;
  for (let at = 0; at < count; at++) ({ schedule } = await quietly('add_schedule', { terms: terms() }));
  await call('schedules');
  await open.time('run one', async () => {
    await quietly('run_schedule', { schedule });
    await quietly('settle', { conversation: null });
  });
  if (!(await quietly('overview')).today.calls) throw new Error('the schedule did not run');
}
