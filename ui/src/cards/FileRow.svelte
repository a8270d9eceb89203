<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { format } from '../kit';
  import FileActions from './FileActions.svelte';
  import { fileIcon } from './files';
  import Preview from './Preview.svelte';

  let { ticket, path, unfolded }: { ticket: string; path: string; unfolded: boolean } = $props();
  let toggled = $state(false);
  const open = $derived(unfolded !== toggled);
  const Glyph = $derived(fileIcon(path));
</script>

<div class="file">
  <div class="row head">
    <button class="row grow" title={path} aria-expanded={open} onclick={() => (toggled = !toggled)}>
      <Glyph size={16} color="var(--accent)" aria-hidden="true" />
      <span class="clip">{format.visible(format.fileName(path))}</span>
      <ChevronRight size={13} aria-hidden="true" />
    </button>
    <FileActions {path} />
  </div>
  {#if open}<div class="preview"><Preview {ticket} {path} /></div>{/if}
</div>

<style>
  .file {
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--sunken);
  }
  .head {
    gap: 4px;
    padding: 5px 5px 5px 11px;
  }
  button {
    height: 28px;
    font-weight: 520;
  }
  [aria-expanded='true'] > :global(svg:last-child) {
    rotate: 90deg;
  }
  .preview {
    padding: 10px 12px;
    border-top: 1px solid var(--line);
  }
</style>
