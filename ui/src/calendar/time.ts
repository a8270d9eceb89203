import { locale } from '../kit';

export const MINUTE = 60_000;
export const DAY_MINUTES = 1440;

export const localZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** `2027-03-01T09:00` on the wall clocks of a zone. Swedish happens to write dates that way. */
export function wallAt(at: number, zone: string | null = null): string {
  const style = { dateStyle: 'short', timeStyle: 'short', timeZone: zone ?? undefined } as const;
  return new Date(at).toLocaleString('sv', style).replace(' ', 'T');
}

export function instantOf(wall: string, zone: string | null = null): number {
  const asUtc = (text: string) => Date.parse(`${text.slice(0, 16)}Z`);
  const correct = (guess: number) => guess + asUtc(wall) - asUtc(wallAt(guess, zone));
  return correct(correct(asUtc(wall)));
}

export const dayOf = (at: number) => wallAt(at).slice(0, 10);
export const isDay = (start: string) => start.length === 10;
export const noonOf = (day: string) => new Date(`${day}T12:00`);
export const midnightOf = (day: string) => new Date(`${day}T00:00`).getTime();
export const daysBetween = (from: string, to: string) => (Date.parse(to) - Date.parse(from)) / MINUTE / DAY_MINUTES;

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MINUTES * MINUTE).toISOString().slice(0, 10);
}

/** The first day of the month that is `months` from this day's. */
export function addMonths(day: string, months: number): string {
  const date = new Date(`${day.slice(0, 7)}-01`);
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.toISOString().slice(0, 10);
}

/** The whole weeks, from Monday, that hold this day's month. */
export function weeksAround(day: string): string[][] {
  const first = addMonths(day, 0);
  const monday = addDays(first, -((noonOf(first).getDay() + 6) % 7));
  const length = Math.ceil(daysBetween(monday, addMonths(day, 1)) / 7);
  return Array.from({ length }, (_, week) => Array.from({ length: 7 }, (_, n) => addDays(monday, week * 7 + n)));
}

export const clockTime = (at: number) => new Date(at).toLocaleTimeString(locale(), { timeStyle: 'short' });
export const dayName = (day: string, style: Intl.DateTimeFormatOptions) =>
  noonOf(day).toLocaleDateString(locale(), style);
