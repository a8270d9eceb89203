<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { Badge, Diff, format, type Tone } from '../kit';
  import type { ChangeKind, FileChange } from '../protocol';
  import { changeNames } from './strings';

  let { change, folders, unfolded = false }: { change: FileChange; folders: string[]; unfolded?: boolean } = $props();
  const TONES: Partial<Record<ChangeKind, Tone>> = { create: 'good', delete: 'danger' };
  let toggled = $state(false);
  const open = $derived(unfolded !== toggled);
  const short = (path: string) => format.visible(format.relativePath(path, folders));
  const size = $derived(change.bytes_after ?? change.bytes_before);
</script>

{#snippet words()}
  <Badge tone={TONES[change.kind]}>{changeNames[change.kind]}</Badge>
  <span class="grow path">{short(change.path)}{change.to ? ` → ${short(change.to)}` : ''}</span>
  {#if size !== null}<span class="muted numeric">{format.bytes(size)}</span>{/if}
{/snippet}

{#if change.diff}
  <button class="change row small" aria-expanded={open} onclick={() => (toggled = !toggled)}>
    {@render words()}
    <ChevronRight size={14} aria-hidden="true" />
  </button>
  {#if open}<Diff diff={change.diff} />{/if}
{:else}
  <div class="change row small">{@render words()}</div>
{/if}

<style>
  .change {
    width: 100%;
    padding: 3px 0;
    outline-offset: -2px;
  }
  .path {
    overflow-wrap: anywhere;
  }
  [aria-expanded='true'] {
    margin-bottom: 3px;
  }
  [aria-expanded='true'] > :global(svg) {
    rotate: 90deg;
  }
</style>
