<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon } from '../kit';

  type Props = { label: string; icon?: Icon; current?: boolean; onclick: () => unknown; children?: Snippet };
  let { label, icon: Glyph, current, onclick, children }: Props = $props();
</script>

<button class="row" aria-current={current ? 'page' : undefined} {onclick}>
  {#if Glyph}<Glyph size={16} strokeWidth={1.8} aria-hidden="true" />{/if}
  <span class="clip grow">{label}</span>
  {@render children?.()}
</button>

<style>
  button {
    flex: none;
    gap: 10px;
    width: 100%;
    height: 32px;
    padding: 0 10px;
    border-radius: var(--radius);
    outline-offset: -2px;
    font-size: 13.5px;
  }
  button > :global(svg) {
    color: var(--muted);
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-current] {
    background: var(--selected);
    font-weight: 520;
  }
</style>
