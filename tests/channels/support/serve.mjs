// What both stand-ins share: a loopback server whose answers a test can spoil.
import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * `answer(request)` gives `{ status, headers, body }`, or nothing once it has used `request.response` itself.
 * `server.fault(request)` may give `'drop'` (hang up first), `'lose'` (act, then hang up), a function (act, call it,
 * then hang up), or an answer to give in place of the real one. `server.traffic` lists the real answers.
 */
export async function serve(answer) {
  const http = createServer(async (incoming, response) => {
    const raw = await incoming.toArray().then(Buffer.concat, () => null);
    const { pathname: path, searchParams } = new URL(incoming.url, server.url);
    const { method, headers } = incoming;
    const body = raw?.length && headers['content-type']?.includes('json') ? JSON.parse(raw) : undefined;
    const request = { method, path, query: Object.fromEntries(searchParams), headers, body };
    const fault = raw ? server.fault(request) : 'drop';
    if (fault === 'drop') return response.destroy();
    const reply = fault?.status ? fault : answer({ ...request, raw, response });
    if (!reply) return;
    if (!fault?.status) server.traffic.push({ request, reply });
    if (typeof fault === 'function') await fault();
    if (fault && !fault.status) return response.destroy();
    const date = new Date(Date.now() + server.aheadMs).toUTCString();
    response.writeHead(reply.status, { 'content-type': 'application/json', date, ...reply.headers });
    response.end(reply.body === undefined ? undefined : JSON.stringify(reply.body));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const server = {
    http,
    url: `http://127.0.0.1:${http.address().port}`,
    traffic: [],
    /** How far its clock is ahead of this computer's. */
    aheadMs: 0,
    fault: () => undefined,
    close: () => http.close().closeAllConnections(),
  };
  return server;
}
