<!-- One line of a Section: words on the left, controls on the right. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { label, hint, children }: { label: string; hint?: string; children?: Snippet } = $props();
</script>

<div class="row wrap">
  <div class="words">
    <div>{label}</div>
    {#if hint}<div class="muted small">{hint}</div>{/if}
  </div>
  <div class="row wrap controls">{@render children?.()}</div>
</div>

<style>
  .words {
    flex: 1 1 200px;
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .controls :global(.input:not(.numeric)) {
    width: min(220px, 38vw);
  }
</style>
