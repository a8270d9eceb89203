// A small MCP server on stdio, for tests. It logs what happens to it in the file that its first argument names.
// Flags: modern (protocol 2026-07-28), brittle (exits on server/discover), stubborn (outlives its input), many.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [logFile, ...flags] = process.argv.slice(2);
const log = (line) => appendFileSync(logFile, `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (text) => ({ content: [{ type: 'text', text }] });
const modern = flags.includes('modern');
const fresh = modern ? { ttlMs: 0, cacheScope: 'private' } : {};

const tools = new Map();
const tool = (name, readOnlyHint, run, description = `The ${name} tool.`) =>
  tools.set(name, {
    run,
    listed: { name, description, inputSchema: { type: 'object' }, annotations: { readOnlyHint } },
  });

tool('echo', true, (input) => text(`${process.pid} ${input.text}`));
tool('note', false, (input) => (log(`note ${input.text}`), text('Noted.')));
tool('hang', true, () => log('hanging'));
tool('crash', true, () => (console.error(`out of cheese, with ${process.env.API_KEY}`), process.exit(3)));
tool('refuse', true, () => ({ ...text('No such thing.'), isError: true }));
tool('long', true, () => text(`${'A line of a long result.\n'.repeat(5000)}The end.`));
tool('picture', true, () => ({ content: [{ type: 'image', mimeType: 'image/png', data: btoa('pixels') }] }));
tool('env', true, () => text(JSON.stringify(process.env)));
tool('grow', true, () => {
  tool('grown.tool/with an odd name', true, () => text('Grown.'));
  send({ method: 'notifications/tools/list_changed' });
  return text('Growing.');
});
for (let number = 0; flags.includes('many') && number < 100; number++) {
  const subject = number === 73 ? 'weather forecast' : 'record';
  tool(
    `look_up_${number}`,
    true,
    () => text(`Found ${number}.`),
    `Looks up a ${subject}. ${'More detail. '.repeat(20)}`,
  );
}

const capabilities = { tools: { listChanged: true } };
const methods = {
  'tools/list': (params) => {
    const [all, start] = [[...tools.values()], Number(params?.cursor ?? 0)];
    const nextCursor = start + 40 < all.length ? String(start + 40) : undefined;
    return { tools: all.slice(start, start + 40).map((tool) => tool.listed), nextCursor, ...fresh };
  },
  'tools/call': (params) => tools.get(params.name).run(params.arguments),
  ...(modern
    ? { 'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities, ...fresh }) }
    : {
        initialize: () => ({ protocolVersion: '2024-11-05', capabilities, serverInfo: { name: 'test', version: '1' } }),
      }),
};

log(`started ${process.pid}`);
console.log('Servers often greet on stdout, which is not JSON.');
if (flags.includes('stubborn')) {
  process.on('SIGTERM', () => {});
  setTimeout(() => {}, 120_000);
}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'notifications/cancelled') log('cancelled');
  if (method === 'server/discover' && flags.includes('brittle')) process.exit(1);
  if (id === undefined) continue;
  const result = methods[method]?.(params);
  if (result) send({ id, result: modern ? { resultType: 'complete', ...result } : result });
  else if (!methods[method]) send({ id, error: { code: -32601, message: 'Method not found' } });
}
