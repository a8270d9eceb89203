<script lang="ts">
  import StreamingMarkdown from '../markdown/StreamingMarkdown.svelte';
  import type { Stream } from '../state/stream';
  import { t } from './strings';

  let { stream }: { stream: Stream } = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<div class="live" role="group" aria-label={t.writing} aria-busy="true" tabindex="0">
  <StreamingMarkdown {stream} />
</div>

<style>
  /* A reversed column stays at its end with no script. */
  .live {
    display: flex;
    flex-direction: column-reverse;
    max-height: 180px;
    padding-left: 12px;
    overflow-y: auto;
    border-left: 2px solid var(--accent);
    color: var(--muted);
    contain: content;
  }
  .live > :global(*) {
    flex: none;
  }
</style>
