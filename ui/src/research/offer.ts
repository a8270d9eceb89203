import type { Card } from '../protocol';
import { app } from '../state/app.svelte';

const isResearching = ({ role, status }: Card) =>
  role === 'researcher' && (status === 'queued' || status === 'working');

/** Until a service is chosen, the first research under way in a chat carries the offer. */
export function offersSearch(card: Card): boolean {
  if (app.settings.web.search || !isResearching(card)) return false;
  const isEarlier = (other: Card) => other.conversation === card.conversation && other.number < card.number;
  return ![...app.openCards.values()].some((other) => isEarlier(other) && isResearching(other));
}
