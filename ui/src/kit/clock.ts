import { createSubscriber } from 'svelte/reactivity';

const everySecond = createSubscriber((update) => {
  const timer = setInterval(update, 1000);
  return () => clearInterval(timer);
});

/** The time, ticking only while something on screen reads it, so that an idle window has no timer. */
export function now(): number {
  everySecond();
  return Date.now();
}
