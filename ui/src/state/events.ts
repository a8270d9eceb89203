import type { Event } from '../protocol';

type EventOf<T extends Event['type']> = Extract<Event, { type: T }>;

const listeners = new Map<Event['type'], Set<(event: never) => unknown>>();

/** Listens to one type of event, after the shared state has taken it in. Returns how to stop. */
export function onEvent<T extends Event['type']>(type: T, listener: (event: EventOf<T>) => unknown): () => void {
  const group = listeners.get(type) ?? new Set();
  listeners.set(type, group.add(listener));
  return () => group.delete(listener);
}

export function publish(event: Event) {
  for (const listener of listeners.get(event.type) ?? []) listener(event as never);
}
