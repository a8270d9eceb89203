<script lang="ts">
  import { Dialog, format, LongList } from '../kit';
  import FileActions from './FileActions.svelte';
  import FileRow from './FileRow.svelte';
  import { isPicture, isSound } from './files';
  import Preview from './Preview.svelte';
  import Thumbnail from './Thumbnail.svelte';

  let { ticket, paths }: { ticket: string; paths: string[] } = $props();
  const FEW = 2;
  const pictures = $derived(paths.length > FEW ? paths.filter(isPicture) : []);
  const rows = $derived(pictures.length ? paths.filter((path) => !isPicture(path)) : paths);
  let enlarged = $state<string | null>(null);
</script>

<div class="stack">
  {#if pictures.length}
    <div class="pictures">
      {#each pictures as path, index (index)}<Thumbnail {ticket} {path} onclick={() => (enlarged = path)} />{/each}
    </div>
  {/if}
  <LongList items={rows} first={20}>
    {#snippet item(path)}
      <FileRow
        {ticket}
        {path}
        unfolded={rows.length === 1 || (rows.length <= FEW && (isPicture(path) || isSound(path)))}
      />
    {/snippet}
  </LongList>
</div>
{#if enlarged}
  {const path = $derived(enlarged)}
  <Dialog wide title={format.fileName(path)} onclose={() => (enlarged = null)}>
    <Preview {ticket} {path} large />
    {#snippet actions()}<FileActions {path} />{/snippet}
  </Dialog>
{/if}

<style>
  .stack {
    gap: 6px;
  }
  .pictures {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(130px, 1fr));
    gap: 6px;
  }
</style>
