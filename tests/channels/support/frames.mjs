// The server's side of Feishu's long connection: WebSocket messages that each hold one proto2 frame.
import { createHash } from 'node:crypto';

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);
const number = (tag, value) => Buffer.from([tag << 3, ...varint(value)]);
const bytes = (tag, value) =>
  Buffer.concat([Buffer.from([(tag << 3) | 2, ...varint(Buffer.byteLength(value))]), Buffer.from(value)]);

export function encode({ method, headers, payload }) {
  const pairs = Object.entries(headers).map(([key, value]) =>
    bytes(5, Buffer.concat([bytes(1, key), bytes(2, `${value}`)])),
  );
  return Buffer.concat([number(1, 0), number(2, 0), number(3, 7), number(4, method), ...pairs, bytes(8, payload)]);
}

function fields(buffer) {
  let at = 0;
  const next = () => (buffer[at++] < 128 ? buffer[at - 1] : buffer[at - 1] - 128 + 128 * next());
  const found = {};
  while (at < buffer.length) {
    const [key, value] = [next(), next()];
    (found[key >> 3] ??= []).push(key & 7 ? buffer.subarray(at, (at += value)) : value);
  }
  return found;
}

export function decode(buffer) {
  const found = fields(buffer);
  if (![1, 2, 3, 4].every((tag) => found[tag])) throw new Error('A frame lacks a required field');
  const headers = Object.fromEntries((found[5] ?? []).map(fields).map((pair) => [`${pair[1]}`, `${pair[2]}`]));
  return { service: found[3][0], method: found[4][0], headers, payload: `${found[8] ?? ''}` };
}

/** Accepts an upgrade, and returns the function that sends. Messages stay under 64 KB and are never fragmented. */
export function acceptSocket(request, socket, onMessage) {
  const key = `${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const accept = createHash('sha1').update(key).digest('base64');
  socket.write(
    `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
  );
  let unread = Buffer.alloc(0);
  socket.on('error', () => {}).on('end', () => socket.destroy());
  socket.on('data', (chunk) => {
    for (unread = Buffer.concat([unread, chunk]); unread.length >= 6;) {
      const [length, start] = (unread[1] & 127) === 126 ? [unread.readUInt16BE(2), 8] : [unread[1] & 127, 6];
      if (unread.length < start + length) return;
      const [kind, mask] = [unread[0] & 15, unread.subarray(start - 4, start)];
      const message = unread.subarray(start, start + length).map((byte, index) => byte ^ mask[index % 4]);
      unread = unread.subarray(start + length);
      if (kind === 2) onMessage(message);
      if (kind === 8) socket.destroy();
    }
  });
  return (message) => {
    const { length } = message;
    socket.write(
      Buffer.concat([Buffer.from(length < 126 ? [130, length] : [130, 126, length >> 8, length & 255]), message]),
    );
  };
}
