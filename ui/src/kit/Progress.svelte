<script lang="ts">
  let { label, done, total }: { label: string; done: number; total: number } = $props();
  const percent = $derived(total > 0 ? Math.min(100, (100 * done) / total) : 0);
</script>

<div class="track" role="progressbar" aria-label={label} aria-valuenow={Math.round(percent)}>
  <div style:width="{percent}%"></div>
</div>

<style>
  div {
    height: 6px;
    border-radius: 3px;
    background: var(--accent);
  }
  .track {
    background: var(--selected);
  }
</style>
