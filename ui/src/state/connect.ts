import { tick } from 'svelte';
import { call, subscribe } from '../bridge';
import { attempt } from '../kit/feedback.svelte';
import type { Event } from '../protocol';
import { app } from './app.svelte';
import { chat } from './chat.svelte';
import { publish } from './events';

function apply(event: Event) {
  app.apply(event);
  chat.apply(event);
  publish(event);
}

/** The shell puts an overview in the page, if it has one by then, so that the first frame waits for no command. */
export function loadFromPage(): boolean {
  const overview = document.getElementById('overview')?.textContent;
  if (overview) app.load(JSON.parse(overview));
  return Boolean(overview);
}

/** Attaches to the engine, and has it go on with whatever was interrupted. */
export async function connect(onlost: () => void) {
  // Events that arrive while the overview is read may be newer than it, so they are applied after it.
  let held: Event[] | null = [];
  await subscribe((events) => {
    if (!events) onlost();
    else if (held) held.push(...events);
    else events.forEach(apply);
  });
  app.load(await call('overview'));
  held.forEach(apply);
  held = null;
  app.isAttached = true;
  void tick().then(() => performance.mark('attached'));
  void chat.reload();
  void attempt(call('resume'));
}
