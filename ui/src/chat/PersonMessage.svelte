<script lang="ts">
  import { LongList } from '../kit';
  import type { Line } from '../protocol';
  import Attachment from './Attachment.svelte';
  import { t } from './strings';

  let { line }: { line: Line } = $props();
</script>

<div class="message">
  <span class="screen-reader">{t.you}</span>
  {#if line.attachments.length}
    <div class="row wrap">
      <LongList items={line.attachments} first={8}>
        {#snippet item(path)}<Attachment {path} />{/snippet}
      </LongList>
    </div>
  {/if}
  {#if line.text}<p>{line.text}</p>{/if}
</div>

<style>
  .message {
    position: relative;
    display: flex;
    flex-direction: column;
    gap: 6px;
    align-items: end;
    margin-left: 15%;
    padding-top: 6px;
  }
  .row {
    gap: 6px;
    justify-content: end;
  }
  p {
    max-width: 100%;
    padding: 9px 14px;
    border-radius: 16px 16px 5px;
    background: var(--accent-soft);
    font-size: 14.5px;
    line-height: 1.55;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
