<script lang="ts">
  import type { HTMLButtonAttributes } from 'svelte/elements';
  import type { Icon } from './types';

  type Props = HTMLButtonAttributes & {
    kind?: 'normal' | 'primary' | 'quiet' | 'danger';
    small?: boolean;
    icon?: Icon;
    /** The name of a button that shows only its icon. */
    label?: string;
    /** Ignores presses but, unlike `disabled`, keeps the keyboard's focus. */
    busy?: boolean;
  };
  let { kind = 'normal', small, icon: Glyph, label, busy, onclick, children, ...rest }: Props = $props();
</script>

<button
  type="button"
  class={[kind, { small, square: !children }]}
  title={label}
  aria-label={label}
  aria-disabled={busy || undefined}
  onclick={(event) => (busy ? event.preventDefault() : onclick?.(event))}
  {...rest}
>
  {#if Glyph}<Glyph size={small ? 14 : 16} aria-hidden="true" />{/if}
  {@render children?.()}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    gap: 6px;
    align-items: center;
    justify-content: center;
    max-width: 100%;
    height: 34px;
    padding: 0 13px;
    border: 1px solid transparent;
    border-radius: var(--radius);
    font-size: 13.5px;
    font-weight: 520;
    white-space: nowrap;
  }
  .small {
    height: 28px;
    padding: 0 9px;
    font-size: 12.5px;
  }
  .square {
    width: 34px;
    padding: 0;
  }
  .square.small {
    width: 28px;
  }
  .normal,
  .danger {
    border-color: var(--line-strong);
    background: var(--surface);
  }
  .normal:hover {
    background: var(--sunken);
  }
  .primary {
    background: var(--accent);
    color: var(--on-accent);
  }
  .primary:hover {
    background: var(--accent-hover);
  }
  .quiet {
    color: var(--muted);
  }
  .quiet:hover,
  .quiet[aria-expanded='true'] {
    background: var(--hover);
    color: var(--ink);
  }
  .danger {
    color: var(--danger);
  }
  .danger:hover {
    background: var(--danger-soft);
  }
  :disabled,
  [aria-disabled] {
    opacity: 0.45;
    cursor: default;
  }
</style>
