<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon } from './types';

  let { icon: Glyph, title, children }: { icon: Icon; title: string; children?: Snippet } = $props();
</script>

<div class="empty">
  <span><Glyph size={20} aria-hidden="true" /></span>
  <strong>{title}</strong>
  {#if children}<div class="muted small">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: grid;
    gap: 4px;
    justify-items: center;
    padding: 36px 24px;
    text-align: center;
  }
  span {
    display: grid;
    place-items: center;
    width: 44px;
    height: 44px;
    margin-bottom: 8px;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
  }
  strong {
    font-weight: 550;
  }
  .muted {
    max-width: 340px;
    text-wrap: balance;
  }
</style>
