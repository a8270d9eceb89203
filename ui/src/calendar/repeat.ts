import { locale } from '../kit';
import type { Timing } from '../protocol';
import { periods, t } from './strings';
import { addDays, dayName, isDay, noonOf, wallAt } from './time';

const WEEKDAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];
const A_MONDAY = '2024-01-01';

export const USUAL_RULES = [
  'FREQ=DAILY',
  'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR',
  'FREQ=WEEKLY',
  'FREQ=WEEKLY;INTERVAL=2',
  'FREQ=MONTHLY',
  'FREQ=YEARLY',
];

export const withoutEnd = (rule: string | null) => (rule ?? '').replace(/;UNTIL=[^;]*/, '');

/** The day that a rule's UNTIL falls on. */
export function lastDay({ repeat, zone }: Timing): string | null {
  const until = /UNTIL=(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\dZ)?/.exec(repeat ?? '');
  if (!until) return null;
  const day = until.slice(1, 4).join('-');
  return until[4] ? wallAt(Date.parse(`${day}T${until[4]}:${until[5]}Z`), zone).slice(0, 10) : day;
}

function weekdayWords(code: string): string {
  const name = dayName(addDays(A_MONDAY, WEEKDAYS.indexOf(code.slice(-2))), { weekday: 'long' });
  const place = Number(code.slice(0, -2));
  return place === 0 ? name : place < 0 ? t.lastWeekday(-place, name) : t.nthWeekday(place, name);
}

/** A rule in words. One with parts that have no words here is shown as it is, so that nothing is hidden. */
export function ruleWords(rule: string): string {
  const parts = Object.fromEntries(rule.split(';').map((part) => part.split('='))) as Record<string, string>;
  const { FREQ = '', INTERVAL = '1', BYDAY, BYMONTHDAY, COUNT } = parts;
  const known = ['FREQ', 'INTERVAL', 'BYDAY', 'BYMONTHDAY', 'COUNT', 'WKST'];
  const period = periods[FREQ];
  if (!period || Object.keys(parts).some((name) => !known.includes(name)) || BYMONTHDAY?.includes('-')) return rule;
  const everyWeekday = BYDAY === 'MO,TU,WE,TH,FR' && INTERVAL === '1' && FREQ === 'WEEKLY';
  const days = everyWeekday ? [] : (BYDAY?.split(',').map(weekdayWords) ?? []);
  const on = new Intl.ListFormat(locale()).format([...days, ...(BYMONTHDAY?.split(',').map(t.dayOfMonth) ?? [])]);
  const words = everyWeekday ? t.everyWeekday : t.every(Number(INTERVAL), period, on);
  return COUNT ? t.times(words, Number(COUNT)) : words;
}

export function repeatWords(timing: Timing): string {
  if (!timing.repeat) return '';
  const [rule, last] = [withoutEnd(timing.repeat), lastDay(timing)];
  const weekday = WEEKDAYS.at(noonOf(timing.start.slice(0, 10)).getDay() - 1);
  const words = ruleWords(rule.includes('WEEKLY') && !rule.includes('BYDAY') ? `${rule};BYDAY=${weekday}` : rule);
  return last ? t.until(words, dayName(last, { dateStyle: 'medium' })) : words;
}

export const repeats = ({ repeat, also }: Timing) => Boolean(repeat) || also.length > 0;

/** When a schedule runs, with its zone if that is not the person's. */
export function timingWords(timing: Timing, here: string): string {
  const style = { timeStyle: 'short', dateStyle: timing.repeat ? undefined : 'medium', timeZone: 'UTC' } as const;
  const hasOwnHours = isDay(timing.start) || /HOUR|MINUTE/.test(timing.repeat ?? '');
  const time = hasOwnHours ? '' : new Date(`${timing.start}Z`).toLocaleString(locale(), style);
  return [repeatWords(timing), time, timing.zone !== here && timing.zone].filter(Boolean).join(' · ');
}
