<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { openFile } from '../bridge';
  import { fileIcon } from '../cards/files';
  import { attempt, format } from '../kit';
  import { t } from './strings';

  let { path, onremove }: { path: string; onremove?: () => void } = $props();
  const name = $derived(format.fileName(path));
  const Glyph = $derived(fileIcon(path));
</script>

<span class="attachment small">
  <button class="row" title={path} onclick={() => attempt(openFile(path))}>
    <Glyph size={14} aria-hidden="true" /><span class="clip">{name}</span>
  </button>
  {#if onremove}
    <button class="remove muted" aria-label={t.detach(name)} onclick={onremove}>
      <X size={13} aria-hidden="true" />
    </button>
  {/if}
</span>

<style>
  .attachment {
    display: inline-flex;
    max-width: 240px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }
  .row {
    gap: 6px;
    height: 26px;
    padding: 0 8px;
  }
  .row :global(svg) {
    color: var(--accent);
  }
  .remove {
    display: grid;
    flex: none;
    place-items: center;
    width: 24px;
    margin-left: -4px;
  }
</style>
