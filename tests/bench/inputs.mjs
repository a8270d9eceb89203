// Made-up inputs of any size, the same in every run.
import { crc32, deflateSync } from 'node:zlib';

import { seeded } from './program.mjs';

const WORDS = 'harbour lantern meadow copper violet anchor timber saddle pepper marble thistle orchard'.split(' ');
const DAY = 86_400_000;
const random = seeded(4242);

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
export const words = (count) => times(count, () => WORDS[random(WORDS.length)]).join(' ');
const isoDay = (at) => new Date(at).toISOString().slice(0, 10);

/** Markdown of about that many pages. */
export const report = (pages) =>
  times(
    pages,
    (page) => `## Part ${page + 1}\n\n${times(5, () => `${words(80)}.`).join('\n\n')}\n\n- ${words(6)}`,
  ).join('\n\n');

export const orders = (count) =>
  times(count, (at) => [`A${at}`, isoDay(1.7e12 + random(700) * DAY), words(1), 1 + random(40), random(9000) / 100]);
export const ORDER_COLUMNS = ['order', 'date', 'product', 'quantity', 'price'];
export const csv = (rows) => rows.join('\n');

export function prices(count) {
  let close = 100;
  const bar = (at) => {
    const open = close;
    close = Math.max(1, close + (random(201) - 100) / 100);
    const levels = [open, Math.max(open, close) + 0.5, Math.min(open, close) - 0.5, close];
    return [
      new Date(1e12 + at * 3_600_000).toISOString().slice(0, 16),
      ...levels.map((level) => level.toFixed(2)),
      random(1e6),
    ];
  };
  return csv([['date', 'open', 'high', 'low', 'close', 'volume'], ...times(count, bar)]);
}

/** Events of the last ten years, one in fifty of them weekly. */
export function calendar(count) {
  const event = (at) => {
    const day = isoDay(Date.now() - (at ? random(3650) : 0) * DAY).replaceAll('-', '');
    const when = [`DTSTART;TZID=Europe/Berlin:${day}T${10 + random(8)}0000`, 'DURATION:PT1H'];
    const rule = at % 50 ? [] : ['RRULE:FREQ=WEEKLY'];
    return ['BEGIN:VEVENT', `UID:${at}@bench`, ...when, ...rule, `SUMMARY:${words(3)}`, 'END:VEVENT'];
  };
  return ['BEGIN:VCALENDAR', 'VERSION:2.0', ...times(count, event).flat(), 'END:VCALENDAR', ''].join('\r\n');
}

/** A 1024-pixel picture with enough grain to weigh what a generated one does. */
export function picture() {
  const SIDE = 1024;
  const chunk = (name, data) => {
    const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(name), data, Buffer.alloc(4)]);
    framed.writeUInt32BE(data.length);
    framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
    return framed;
  };
  const row = SIDE * 3 + 1;
  const pixels = Buffer.alloc(row * SIDE).map((_, at) => (at % row ? (at % row) / 16 + random(6) : 0));
  const header = Buffer.from('00000400000004000802000000', 'hex');
  const parts = [chunk('IHDR', header), chunk('IDAT', deflateSync(pixels)), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...parts]);
}

/** A WAV file, as speech services send them. */
export function silence(seconds) {
  const header = Buffer.from(
    '524946460000000057415645666d74201000000001000100c05d000080bb0000020010006461746100000000',
    'hex',
  );
  return Buffer.concat([header, Buffer.alloc(seconds * 48_000)]);
}
