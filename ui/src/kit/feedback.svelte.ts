import { asFailure } from '../bridge';
import type { Failure } from '../protocol';

type Confirmation = { title: string; text: string; action: string; settle: (confirmed: boolean) => void };

class Feedback {
  failure = $state.raw<Failure | null>(null);
  note = $state('');
  /** These stay until they are closed. */
  announcement = $state('');
  confirmation = $state.raw<Confirmation | null>(null);
}

export const feedback = new Feedback();

/** Awaits some work, and shows a failure at the top of the window. Returns `undefined` if it failed. */
export async function attempt<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    feedback.failure = asFailure(error);
  }
}

let noteTimer: ReturnType<typeof setTimeout>;

/** A few words that go away by themselves. */
export function toast(note: string) {
  feedback.note = note;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => (feedback.note = ''), 3000);
}

/** Says something to a screen reader only. */
export function announce(text: string) {
  feedback.announcement = text;
}

/** Asks before something that cannot be taken back. */
export function confirm(question: Omit<Confirmation, 'settle'>): Promise<boolean> {
  return new Promise((settle) => (feedback.confirmation = { ...question, settle }));
}

/** The state of a form's work, for showing its failure in place. */
export class Job {
  busy = $state(false);
  failure = $state.raw<Failure | null>(null);

  /** Returns whether the work succeeded. While one piece runs, another is not started. */
  async run(work: () => Promise<unknown>): Promise<boolean> {
    if (this.busy) return false;
    this.busy = true;
    this.failure = null;
    try {
      await work();
      return true;
    } catch (error) {
      this.failure = asFailure(error);
      return false;
    } finally {
      this.busy = false;
    }
  }
}
