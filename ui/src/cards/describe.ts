import { format, local } from '../kit';
import type { Card, Step } from '../protocol';
import { app } from '../state/app.svelte';
import { t, toolNames } from './strings';

/** The name of whoever has a role. A task with none is a helper's. */
export function nameOf(role: string | null): string {
  const member = app.member(role);
  return member ? local(member.name) : role && role !== 'task' ? role : t.helper;
}

function workerOf(ticket: string): string {
  const card = app.cards.get(ticket);
  return card ? nameOf(card.role) : t.helper;
}

export const isAsking = (card: Card) => app.prompts.some(({ ticket }) => ticket === card.ticket);

export const toolName = (tool: string) => toolNames[tool] ?? tool.replace(/_+/g, ' ');

export function describeStep({ tool, subject }: Step): string {
  if (tool === 'report') return toolName(tool);
  const isPath = /^(\/|[A-Z]:\\)/.test(subject) && tool !== 'shell';
  return `${toolName(tool)} ${isPath ? format.fileName(subject) : subject}`;
}

/** What a card is doing or waiting for, or what it made, in one line. */
export function activityOf(card: Card): string {
  const { status, hold, step } = card;
  if (status === 'done') return card.files.slice(0, 8).map(format.fileName).join(', ');
  if (status === 'working') {
    if (app.openCards.has(app.reviews.get(card.ticket) ?? '')) return t.inReview;
    return step ? describeStep(step) : t.thinking;
  }
  if (status !== 'queued') return '';
  if (!hold) return t.starting;
  return hold.kind === 'slot'
    ? t.holdSlot
    : (hold.kind === 'after' ? t.holdAfter : t.holdWriter)(workerOf(hold.ticket));
}
