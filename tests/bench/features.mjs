// Each feature on a small and a large input. A tool's time is the whole `retinue tool` command's; the others are
// one command to a running engine. Usage: node tests/bench/features.mjs [files|documents|tables|personal]...
import { once } from 'node:events';
import { join } from 'node:path';

import { scriptedModel } from '../window/support/model.mjs';
import { calendar, csv, ORDER_COLUMNS, orders, prices, report, times, words } from './inputs.mjs';
import { place, put, retinue, rpc } from './program.mjs';

const model = await scriptedModel(() => 'Noted.');
const timings = new Map();

async function time(name, work) {
  const began = performance.now();
  const result = await work();
  timings.set(name, [...(timings.get(name) ?? []), (performance.now() - began).toFixed(0)]);
  return result;
}

async function command(where, words) {
  const child = retinue(where, model, words, ['ignore', 'pipe', 'pipe']);
  const [output, errors, [code]] = await Promise.all([
    child.stdout.toArray(),
    child.stderr.toArray(),
    once(child, 'exit'),
  ]);
  if (code) throw new Error(`${words.slice(0, 2)}: ${errors.join('')}`);
  return output.join('');
}

const tool = (where, name, args, label = name) =>
  time(label, () => command(where, ['tool', name, JSON.stringify(args)]));

async function undo(where, label) {
  const { ticket } = JSON.parse(await command(where, ['tickets', '--json'])).at(-1);
  await time(label, () => command(where, ['undo', ticket]));
}

async function files(where, count) {
  times(count, (at) => put(join(where.folder, `box-${at % 100}/${at}.${['txt', 'md'][at % 2]}`), words(300)));
  await tool(where, 'list_files', { glob: '*.md' });
  await tool(where, 'search_files', { pattern: 'no such words' });
  await tool(where, 'move_files', { moves: [{ from: '**/*.{txt,md}', to: 'sorted/{ext}/' }] });
  await undo(where, 'undo the moves');
  await tool(where, 'delete_files', { paths: ['**/*.txt'] });
  await undo(where, 'undo the deletion');
  put(join(where.folder, 'long.txt'), `${report(count / 10)} THE END`);
  await tool(where, 'edit_file', { path: 'long.txt', old: 'THE END', new: 'The end' });
  await tool(where, 'count_words', { path: 'long.txt' });
}

async function documents(where, pages) {
  put(join(where.folder, 'report.md'), report(pages));
  for (const kind of ['docx', 'pdf']) {
    await tool(where, 'make_document', { path: 'report.md', output: `report.${kind}` }, `make_document, ${kind}`);
    await tool(where, 'read_file', { path: `report.${kind}` }, `read_file, ${kind}`);
  }
  const edits = [{ op: 'insert', after: `Part ${pages}`, text: 'One more line.' }];
  await tool(where, 'edit_office', { path: 'report.docx', edits });
  const slides = times(Math.min(pages, 100), () => ({ title: words(4), bullets: times(4, () => words(7)) }));
  await tool(where, 'make_deck', { output: 'deck.pptx', slides });
  await tool(where, 'read_file', { path: 'deck.pptx' }, 'read_file, pptx');
}

async function tables(where, rows) {
  put(join(where.folder, 'orders.csv'), csv([ORDER_COLUMNS, ...orders(rows)]));
  put(join(where.folder, 'prices.csv'), prices(rows));
  const sql = 'SELECT product, sum(quantity * price) AS sales FROM data GROUP BY 1';
  await tool(where, 'profile_table', { path: 'orders.csv' });
  await tool(where, 'query_table', { path: 'orders.csv', sql });
  await tool(where, 'draw_chart', { path: 'orders.csv', sql, kind: 'bar' });
  await tool(where, 'make_workbook', { output: 'orders.xlsx', sheets: [{ name: 'Orders', from: 'orders.csv' }] });
  await tool(where, 'query_table', { path: 'orders.xlsx', sql }, 'query_table, xlsx');
  await tool(where, 'read_file', { path: 'orders.xlsx' }, 'read_file, xlsx');
  await tool(where, 'indicators', { path: 'prices.csv', indicators: ['sma(50)', 'rsi(14)', 'macd', 'bollinger'] });
  await tool(where, 'backtest', { path: 'prices.csv', enter: 'sma(20) > sma(50)' });
}

async function personal(where, count) {
  const [engine, path] = [rpc(where, model), join(where.root, 'calendar.ics')];
  const call = (type, args, label = type) => time(label, () => engine.call(type, args));
  const conversation = await engine.open();
  put(path, calendar(count));
  await call('import_calendar', { path });
  await call('agenda', { from: Date.now(), to: Date.now() + 42 * 86_400_000 }, 'six weeks of the calendar');
  await call('export_calendar', { path: `${path}.out.ics` });
  for (let at = 0; at < count; at++) await engine.call('save_memory', { text: `${words(12)} ${at}`, profile: false });
  await call('memories');
  await call('send', { conversation, text: words(20) }, 'a message, with recall');
  for (let at = 0; at < count / 20; at++) await engine.call('send', { conversation, text: words(20) });
  await call('export_conversation', { conversation, path: join(where.root, 'chat.md') });
  await call('delete_conversation', { conversation });
  await engine.stop();
}

const wanted = process.argv.slice(2);
for (const [part, unit, sizes] of [
  [files, 'files', [20, 10_000]],
  [documents, 'pages', [2, 200]],
  [tables, 'rows', [200, 100_000]],
  [personal, 'events and memories', [20, 10_000]],
]) {
  if (wanted.length && !wanted.includes(part.name)) continue;
  for (const size of sizes) await part(place(), size);
  console.log(`\n${`ms at ${sizes.join(' and ')} ${unit}`}`);
  for (const [name, each] of timings) console.log(name.padEnd(28) + each.map((ms) => ms.padStart(8)).join(''));
  timings.clear();
}
model.close();
