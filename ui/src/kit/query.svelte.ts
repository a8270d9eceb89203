import { asFailure } from '../bridge';
import type { Failure, Topic } from '../protocol';
import { onEvent } from '../state/events';

/**
 * Something read from the engine. It is read again when the state that `read` uses changes, and when the engine says
 * that `topic` has. Create it while a component starts.
 */
export class Query<T> {
  value = $state.raw<T>();
  failure = $state.raw<Failure | null>(null);
  #round = $state(0);

  constructor(read: () => Promise<T> | undefined, topic?: Topic) {
    $effect(() => {
      void this.#round;
      let current = true;
      read()?.then(
        (value) => current && ([this.value, this.failure] = [value, null]),
        (error) => current && (this.failure = asFailure(error)),
      );
      return () => (current = false);
    });
    if (topic) $effect(() => onEvent('changed', (event) => event.topic === topic && this.reload()));
  }

  reload = () => {
    this.#round++;
  };
}
