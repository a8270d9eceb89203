<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon, Tone } from './types';

  let { tone = 'neutral', icon: Glyph, children }: { tone?: Tone; icon?: Icon; children: Snippet } = $props();
</script>

<span class={tone}>
  {#if Glyph}<Glyph size={12} strokeWidth={2.4} aria-hidden="true" />{/if}
  {@render children()}
</span>

<style>
  span {
    display: inline-flex;
    flex: none;
    gap: 4px;
    align-items: center;
    padding: 0 8px;
    border-radius: 11px;
    background: var(--hover);
    color: var(--muted);
    font: 550 11.5px/22px var(--sans);
    white-space: nowrap;
  }
  .good {
    background: var(--accent-soft);
    color: var(--accent);
  }
  .attention {
    background: var(--brass-soft);
    color: var(--brass);
  }
  .danger {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
