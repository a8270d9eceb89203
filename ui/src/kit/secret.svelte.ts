import { asFailure, call } from '../bridge';
import type { KeyStatus } from '../protocol';
import { Query } from './query.svelte';

/** A key in the system's password store, as a form edits it. Create it while a component starts. */
export class Secret {
  typed = $state('');
  readonly #name: () => string;
  readonly #status: Query<KeyStatus>;
  #storeRefused = $state(false);

  constructor(name: () => string) {
    this.#name = name;
    this.#status = new Query(() => call('key_status', { names: [name()] }));
  }

  get stored() {
    return this.#status.value?.stored.includes(this.#name()) ?? false;
  }

  /** The environment variable that the engine reads for this key. */
  get variable() {
    return `RETINUE_KEY_${this.#name()
      .toUpperCase()
      .replace(/[^A-Z0-9]/g, '_')}`;
  }

  get thisRunOnly() {
    return this.#storeRefused || Boolean(this.#status.value?.keyring_problem);
  }

  /** Stores what was typed, if anything was. */
  async save() {
    const key = this.typed.trim();
    if (!key) return;
    try {
      await call('set_key', { name: this.#name(), key, this_run_only: this.thisRunOnly });
    } catch (error) {
      // Some stores look fine until they are written to. The form then says so, and the next try keeps it in memory.
      this.#storeRefused = asFailure(error).code === 'no_keyring';
      throw error;
    }
    this.#status.reload();
  }

  async forget() {
    await call('set_key', { name: this.#name(), key: null, this_run_only: this.thisRunOnly });
    this.#status.reload();
  }
}
