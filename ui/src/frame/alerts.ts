import { notify } from '../bridge';
import { nameOf } from '../cards/describe';
import { announce } from '../kit';
import { promptTitle, t as prompts } from '../prompts/strings';
import { app } from '../state/app.svelte';
import { chat } from '../state/chat.svelte';
import { onEvent } from '../state/events';
import { t } from './strings';

const LONGEST_BODY = 200;
const LONGEST_READ_ALOUD = 2000;

function tell(title: string, body: string) {
  announce(`${title}. ${body.slice(0, LONGEST_BODY)}`);
  void notify(title, body.slice(0, LONGEST_BODY).toWellFormed());
}

/** Tells a person who is not looking, or who listens, what has ended and what needs them. Returns how to stop. */
export function raiseAlerts(): () => void {
  const stops = [
    onEvent('ticket', (card) => {
      const titles = { done: t.finished, failed: t.failed, waiting: t.isWaiting };
      if (card.reviews || !(card.status in titles)) return;
      tell(titles[card.status as keyof typeof titles](nameOf(card.role)), card.task);
    }),
    onEvent('prompt', (prompt) => tell(promptTitle(prompt), prompts.howToAnswer())),
    onEvent('reply', ({ conversation, text }) => {
      if (conversation === chat.id) announce(`${nameOf(app.team.assistant.id)}: ${text.slice(0, LONGEST_READ_ALOUD)}`);
    }),
  ];
  return () => stops.forEach((stop) => stop());
}
