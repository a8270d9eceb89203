<!-- Renders the start of a list, and the rest on request, so that its length costs nothing. -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import Button from './Button.svelte';
  import { common } from './strings';

  let { items, first = 50, item }: { items: T[]; first?: number; item: Snippet<[T]> } = $props();
  let pages = $state(1);
  const shown = $derived(items.slice(0, first * pages));
</script>

{#each shown as value, index (index)}{@render item(value)}{/each}
{#if shown.length < items.length}
  <div>
    <Button kind="quiet" small onclick={() => (pages *= 4)}>{common.showRest(items.length - shown.length)}</Button>
  </div>
{/if}

<style>
  div {
    padding: 2px 4px;
    font-family: var(--sans);
  }
</style>
