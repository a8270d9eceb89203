import { asFailure, call } from '../bridge';
import type { BuiltinModel, Failure, InstallStage } from '../protocol';
import { onEvent } from '../state/events';

/** A download of a built-in model. It goes on while the person looks at other pages. */
class Install {
  model = $state<string | null>(null);
  progress = $state.raw({ stage: 'downloading' as InstallStage, done_bytes: 0, total_bytes: 0 });
  failed = $state.raw<{ model: BuiltinModel; failure: Failure } | null>(null);
  mirror = $state('');
  #paused = false;

  /** Returns whether the model is now installed and in use. */
  async start(model: BuiltinModel): Promise<boolean> {
    if (this.model) return false;
    [this.model, this.failed, this.#paused] = [model.id, null, false];
    this.progress = { stage: 'downloading', done_bytes: 0, total_bytes: model.download_bytes };
    const stop = onEvent('install', (event) => (this.progress = event));
    try {
      await call('install_model', { model: model.id, mirror: this.mirror.trim() || null });
      return true;
    } catch (error) {
      if (!this.#paused) this.failed = { model, failure: asFailure(error) };
      return false;
    } finally {
      stop();
      this.model = null;
    }
  }

  pause() {
    this.#paused = true;
    return call('cancel_install');
  }
}

export const install = new Install();
