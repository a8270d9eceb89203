// A scripted chat-completions server on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** A step that the test lets through when it chooses. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(promise, { open: () => resolve() });
}

/** A tool call, as a part of a reply. */
export const tool = (name, args) => ({ name, args });
export const report = (text, more) => tool('report', { status: 'done', text, ...more });
export const delegate = (...tasks) => tool('delegate', { tasks });
export const httpError = (status, message) => ({ status, message });

const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join('') : (content ?? ''));

function describe(body, headers) {
  const { messages, tools = [] } = body;
  return {
    body,
    headers,
    isAssistant: tools.some((offered) => offered.function.name === 'delegate'),
    /** The first user message, which for a sub-agent holds its task. */
    brief: textOf(messages.find(({ role }) => role === 'user') ?? {}),
    last: textOf(messages.at(-1)),
    afterTool: messages.at(-1).role === 'tool',
    /** How many times this agent has replied so far. */
    turn: messages.filter(({ role }) => role === 'assistant').length,
    /** Whether the client hung up before the reply was over. */
    dropped: false,
  };
}

/**
 * `script(request)` returns a reply: one part, or an iterable or async iterable of them. A part is text to stream,
 * a `tool(...)` call, or a promise such as a `gate()` to wait for. It may also return an `httpError(...)`.
 */
export async function scriptedModel(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method === 'GET') return response.end(JSON.stringify({ data: [{ id: 'scripted' }] }));
    const request = describe(JSON.parse(Buffer.concat(await incoming.toArray())), incoming.headers);
    requests.push(request);
    response.on('close', () => (request.dropped = !response.writableEnded));
    await answer(script(request), response, requests.length);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}

async function answer(reply, response, number) {
  if (reply?.status) return response.writeHead(reply.status).end(JSON.stringify({ error: reply }));
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  const send = (delta, finish_reason = null, usage) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
  let calls = 0;
  for await (const part of typeof reply === 'string' || reply.name ? [reply] : reply) {
    if (response.destroyed) return;
    if (typeof part === 'string') send({ content: part });
    if (!part?.name) continue;
    const call = { name: part.name, arguments: JSON.stringify(part.args) };
    send({ tool_calls: [{ index: calls, id: `call_${number}_${calls++}`, type: 'function', function: call }] });
  }
  send({}, calls ? 'tool_calls' : 'stop', { prompt_tokens: 3200, completion_tokens: 450 });
  response.end('data: [DONE]\n\n');
}
