<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleX from '@lucide/svelte/icons/circle-x';
  import Info from '@lucide/svelte/icons/info';
  import type { Snippet } from 'svelte';
  import type { Tone } from './types';

  type Props = { tone?: Tone; title?: string; alert?: boolean; children?: Snippet; actions?: Snippet };
  let { tone = 'neutral', title, alert = tone === 'danger', children, actions }: Props = $props();
  const Glyph = $derived({ neutral: Info, attention: Info, good: CircleCheck, danger: CircleX }[tone]);

  /** The end of a long form may be out of sight when Enter submits it. */
  function reveal(notice: HTMLElement) {
    if (notice.closest('form')) notice.scrollIntoView({ block: 'nearest' });
  }
</script>

<div class={['notice', tone]} role={alert ? 'alert' : undefined} {@attach alert && reveal}>
  <span class="glyph"><Glyph size={16} aria-hidden="true" /></span>
  <div class="grow">
    {#if title}<strong>{title}</strong>{/if}
    {@render children?.()}
    {#if actions}<div class="row wrap">{@render actions()}</div>{/if}
  </div>
</div>

<style>
  .notice {
    --tone: var(--muted);
    display: flex;
    gap: 9px;
    padding: 10px 12px;
    border-radius: 10px;
    background: var(--hover);
    font-size: 13.5px;
    overflow-wrap: anywhere;
    scroll-margin: 8px;
  }
  .good {
    --tone: var(--accent);
    background: var(--accent-soft);
  }
  .attention {
    --tone: var(--brass);
    background: var(--brass-soft);
  }
  .danger {
    --tone: var(--danger);
    background: var(--danger-soft);
  }
  .glyph {
    display: flex;
    padding-top: 2px;
    color: var(--tone);
  }
  strong {
    display: block;
    font-weight: 580;
  }
  .row:has(:global(*)) {
    margin-top: 8px;
  }
</style>
