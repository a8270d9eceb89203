<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';
  import CardLink from '../cards/CardLink.svelte';
  import { Button, common, format, Markdown } from '../kit';
  import { copy } from '../markdown/render';
  import type { Line } from '../protocol';
  import { t } from './strings';
  import Voice from './Voice.svelte';

  let { line }: { line: Line } = $props();
  const marks = $derived(line.unverified.map((text) => ({ text, title: t.unverified })));
  let touched = $state(false);
</script>

<div class="reply" role="presentation" onpointerenter={() => (touched = true)}>
  <Voice>
    <Markdown text={line.text} {marks} />
    {#if marks.length}<p class="unverified small">{t.unverifiedNote(line.unverified)}</p>{/if}
    {#if line.tickets.length}
      <div class="sources row wrap small">
        <span class="muted">{t.basedOn}</span>
        {#each line.tickets as ticket (ticket)}<CardLink {ticket} />{/each}
      </div>
    {/if}
  </Voice>
  <div class="tools row small muted">
    {#if touched}<time class="numeric">{format.dateTime(line.at)}</time>{/if}
    <Button kind="quiet" small icon={Copy} label={common.copy} onclick={() => copy(line.text)} />
  </div>
</div>

<style>
  .reply {
    position: relative;
  }
  .unverified {
    margin-top: 8px;
    color: var(--brass);
    overflow-wrap: anywhere;
  }
  .sources {
    gap: 6px;
    margin-top: 10px;
  }
  .tools {
    position: absolute;
    z-index: 1;
    right: 0;
    bottom: -24px;
    gap: 4px;
    padding-left: 8px;
    border-radius: var(--radius);
    background: var(--paper);
    opacity: 0;
  }
  .tools :global(button) {
    height: 24px;
  }
  .reply:hover .tools,
  .tools:focus-within {
    opacity: 1;
  }
</style>
