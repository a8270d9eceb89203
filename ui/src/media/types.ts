import type { HTMLInputAttributes } from 'svelte/elements';

/** One field of a service's form. `id` is its name in the settings. */
export type Setting = { id: string; label: string; hint?: string } & Pick<
  HTMLInputAttributes,
  'type' | 'required' | 'placeholder' | 'min' | 'step'
>;
