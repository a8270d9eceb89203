// A stand-in for Feishu with one app. An event that is not acknowledged comes again after each ping.
import { acceptSocket, decode, encode } from './frames.mjs';
import { serve } from './serve.mjs';

export const [APP_ID, SECRET, BOT] = ['cli_0123456789abcdef', 'stand-in-secret-77d0c1', 'ou_bot'];
const [CONTROL, DATA] = [0, 1];
const ok = (fields) => ({ status: 200, body: { code: 0, msg: 'ok', ...fields } });
const refusal = (code, msg, status = 400) => ({ status, body: { code, msg } });

export async function standInFeishu() {
  const [sent, unacknowledged, roots] = [[], new Map(), new Map()];
  let [serial, token, connection] = [0, 't-first', null];
  const ClientConfig = { ReconnectCount: -1, ReconnectInterval: 1, ReconnectNonce: 0, PingInterval: 2 };

  function post(thread, { msg_type, content, uuid, reply_in_thread }) {
    if (Buffer.byteLength(content) > 30_000) return refusal(230025, 'The message is too long');
    if (uuid?.length > 50) return refusal(99992402, 'field validation failed');
    if (reply_in_thread && thread.startsWith('oc_plain')) return refusal(230071, 'Topics are not supported');
    let message = sent.find((earlier) => uuid && earlier.uuid === uuid);
    if (!message) {
      const text = msg_type === 'text' ? JSON.parse(content).text : JSON.parse(content).zh_cn.content[0][0].text;
      sent.push((message = { message_id: `om_reply${serial++}`, thread, text, uuid, inTopic: reply_in_thread }));
    }
    return ok({ data: { message_id: message.message_id } });
  }

  const server = await serve(({ path, query, headers, body }) => {
    const isApp = (id, secret) => id === APP_ID && secret === SECRET;
    if (path === '/callback/ws/endpoint') {
      const URL = `${server.url.replace('http', 'ws')}/ws/v2?device_id=1&service_id=7`;
      return isApp(body.AppID, body.AppSecret)
        ? ok({ data: { URL, ClientConfig } })
        : refusal(1000040345, 'invalid', 200);
    }
    if (path === '/open-apis/auth/v3/tenant_access_token/internal') {
      const granted = ok({ tenant_access_token: token, expire: 7200 });
      return isApp(body.app_id, body.app_secret) ? granted : refusal(10014, 'app secret invalid', 200);
    }
    if (headers.authorization !== `Bearer ${token}`) return refusal(99991663, 'Invalid access token');
    if (path === '/open-apis/bot/v3/info') return ok({ bot: { open_id: BOT, app_name: 'Helper' } });
    if (path === '/open-apis/im/v1/messages' && query.receive_id_type === 'chat_id') return post(body.receive_id, body);
    const thread = roots.get(path.match(/^\/open-apis\/im\/v1\/messages\/(\w+)\/reply$/)?.[1]);
    return thread ? post(thread, body) : refusal(230011, 'The message was withdrawn');
  });

  server.http.on('upgrade', (request, socket) => {
    connection?.socket.destroy();
    feishu.connections++;
    const send = acceptSocket(request, socket, (bytes) => {
      const { service, method, headers, payload } = decode(bytes);
      if (method === DATA && headers.biz_rt && JSON.parse(payload).code === 200)
        unacknowledged.delete(headers.message_id);
      if (method !== CONTROL || headers.type !== 'ping' || service !== 7 || current.silent) return;
      feishu.pings++;
      send(encode({ method: CONTROL, headers: { type: 'pong' }, payload: JSON.stringify(ClientConfig) }));
      for (const id of unacknowledged.keys()) transmit(id);
    });
    const current = (connection = { socket, send });
  });

  /** A long event goes in several frames, last part first. */
  function transmit(message_id) {
    const payload = unacknowledged.get(message_id);
    const sum = Math.ceil(payload.length / 4000);
    for (let seq = sum - 1; seq >= 0 && connection && !connection.silent; seq--) {
      const headers = { type: 'event', message_id, trace_id: message_id, sum, seq };
      connection.send(encode({ method: DATA, headers, payload: payload.subarray(seq * 4000, (seq + 1) * 4000) }));
    }
  }

  /** Each delivery has an event id of its own. */
  function deliver(event) {
    const id = `event${serial++}`;
    const header = { event_id: id, event_type: 'im.message.receive_v1', app_id: APP_ID, create_time: `${Date.now()}` };
    unacknowledged.set(id, Buffer.from(JSON.stringify({ schema: '2.0', header, event })));
    transmit(id);
  }

  /** A message that is written and not yet delivered. A chat named `oc_direct…` is a direct one. */
  function write(chat_id, open_id, text, { root, sender_type = 'user', ageMs = 0, ...more } = {}) {
    const [message_id, isDirect] = [`om_${serial++}`, chat_id.startsWith('oc_direct')];
    const message = {
      message_id,
      chat_id,
      root_id: root?.event.message.message_id,
      chat_type: isDirect ? 'p2p' : 'group',
      message_type: 'text',
      create_time: `${Date.now() - ageMs}`,
      content: JSON.stringify({ text: text.replace('@Helper', '@_user_1') }),
      mentions: text.includes('@Helper') ? [{ key: '@_user_1', id: { open_id: BOT }, name: 'Helper' }] : undefined,
      ...more,
    };
    const thread = isDirect ? chat_id : `${chat_id}#${message.root_id ?? message_id}`;
    roots.set(message_id, thread);
    const event = { sender: { sender_id: { open_id }, sender_type }, message };
    return { event, thread, deliver: () => deliver(event) };
  }

  const { close } = server;
  const feishu = Object.assign(server, {
    sent,
    unacknowledged,
    connections: 0,
    pings: 0,
    write,
    say(...parts) {
      const message = write(...parts);
      message.deliver();
      return message;
    },
    replies: (thread) => sent.filter((message) => message.thread === thread).map(({ text }) => text),
    hangUp: () => connection?.socket.destroy(),
    /** The connection stays open and carries nothing, as after the computer has slept. */
    fallSilent: () => (connection.silent = true),
    revokeToken: () => (token = `t-${serial++}`),
    settings: (more) => ({
      app_id: APP_ID,
      api_url: server.url,
      pace_seconds: 0.005,
      ...more,
      access: { allow: ['ou_alice'], ...more?.access },
    }),
    close: () => (feishu.hangUp(), close()),
  });
  return feishu;
}
