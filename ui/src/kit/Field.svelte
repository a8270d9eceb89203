<!-- A label above the one control inside it. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { label, hint, children }: { label: string; hint?: string; children: Snippet } = $props();
</script>

<label>
  <span class="name">{label}</span>
  {@render children()}
  {#if hint}<span class="muted small">{hint}</span>{/if}
</label>

<style>
  label {
    display: flex;
    flex-direction: column;
    gap: 5px;
    min-width: 0;
  }
  .name {
    font-size: 13px;
    font-weight: 550;
  }
</style>
