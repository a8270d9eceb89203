import type { Agenda, CalendarEvent, Occurrence } from '../protocol';
import { addDays, midnightOf } from './time';

export type Item = Occurrence & { event: CalendarEvent };

/** What is on each of these days. Something that ends at midnight is not on the day that starts then. */
export function byDay({ occurrences, events }: Agenda, days: string[]): Map<string, Item[]> {
  const byUid = new Map(events.map((event) => [event.uid, event]));
  const items = occurrences.flatMap((occurrence) => {
    const event = byUid.get(occurrence.uid);
    return event ? [{ ...occurrence, event }] : [];
  });
  const on = (day: string) => {
    const [from, to] = [midnightOf(day), midnightOf(addDays(day, 1))];
    return items.filter(({ starts_at, ends_at }) => starts_at < to && (ends_at > from || starts_at >= from));
  };
  return new Map(days.map((day) => [day, on(day)]));
}
