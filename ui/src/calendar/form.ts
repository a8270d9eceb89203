import { locale } from '../kit';
import type { CalendarEvent } from '../protocol';
import { t } from './strings';
import { addDays, DAY_MINUTES, daysBetween, instantOf, isDay, MINUTE, wallAt } from './time';

/** An event's start and end as the form has them: on the wall in its zone, the last day included. */
export type Span = { allDay: boolean; startDate: string; startTime: string; endDate: string; endTime: string };

const NINE = 9 * 60;

export function spanOf(start: string, minutes: number, zone: string | null): Span {
  if (isDay(start)) {
    const endDate = addDays(start, minutes / DAY_MINUTES - 1);
    return { allDay: true, startDate: start, startTime: '09:00', endDate, endTime: '10:00' };
  }
  const end = wallAt(instantOf(start, zone) + minutes * MINUTE, zone);
  const [startDate, startTime] = [start.slice(0, 10), start.slice(11, 16)];
  return { allDay: false, startDate, startTime, endDate: end.slice(0, 10), endTime: end.slice(11) };
}

export const startOf = ({ allDay, startDate, startTime }: Span) =>
  allDay ? startDate : `${startDate}T${startTime}:00`;

/** Negative if it ends before it starts, and `NaN` while a field is half filled in. */
export function minutesOf(span: Span, zone: string | null): number {
  const { allDay, startDate, startTime, endDate, endTime } = span;
  if (![startDate, endDate].every((date) => /^[12]\d{3}-/.test(date))) return NaN;
  if (allDay) return endDate < startDate ? -1 : (daysBetween(startDate, endDate) + 1) * DAY_MINUTES;
  if (!startTime || !endTime) return NaN;
  return (instantOf(`${endDate}T${endTime}`, zone) - instantOf(startOf(span), zone)) / MINUTE;
}

function reminderWords(minutes: number, allDay: boolean): string {
  if (allDay && minutes === -NINE) return t.onTheDay;
  if (allDay && minutes === DAY_MINUTES - NINE) return t.dayBefore;
  if (minutes === 0) return t.atStart;
  const [unit, size] =
    minutes % DAY_MINUTES === 0 ? ['day', DAY_MINUTES] : minutes % 60 === 0 ? ['hour', 60] : ['minute', 1];
  const span = Math.abs(minutes / size).toLocaleString(locale(), { style: 'unit', unit, unitDisplay: 'long' });
  return minutes > 0 ? t.before(span) : t.after(span);
}

export const usualReminders = (allDay: boolean) =>
  allDay ? [-NINE, DAY_MINUTES - NINE] : [10, 0, 30, 60, DAY_MINUTES];

/** Each value is a list of minutes, as JSON. What the event has now is always on offer. */
export function reminderOptions({ reminders }: CalendarEvent, allDay: boolean): [string, string][] {
  const usual = usualReminders(allDay).toSorted((a, b) => a - b);
  const words = (list: number[]) => list.map((minutes) => reminderWords(minutes, allDay)).join(', ') || t.noReminder;
  const lists = [[], ...usual.map((minutes) => [minutes]), reminders];
  return [...new Map(lists.map((list) => [JSON.stringify(list), words(list)]))];
}
