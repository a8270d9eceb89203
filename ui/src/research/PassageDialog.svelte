<!-- One citation: whether code found it, and the passage as it was archived. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { openFile, openLink } from '../bridge';
  import { attempt, Button, Dialog, format, Notice } from '../kit';
  import type { Citation } from '../protocol';
  import { sourceKinds, t, verdicts } from './strings';

  type Props = { citations: Citation[]; index: number; onclose: () => void };
  let { citations, index = $bindable(), onclose }: Props = $props();
  const TONES = { verified: 'good', no_quotation: 'attention', not_in_source: 'danger', never_read: 'danger' } as const;

  const citation = $derived(citations[index]);
  const step = (by: number) => (index = (index + by + citations.length) % citations.length);

  function centre(mark: HTMLElement) {
    const frame = requestAnimationFrame(() => mark.scrollIntoView({ block: 'center' }));
    return () => cancelAnimationFrame(frame);
  }
</script>

{#if citation}
  {const { name, verdict, quotation, source, passage } = $derived(citation)}
  <Dialog title={t.citation(index + 1)} wide {onclose}>
    <div class="citation stack">
      <Notice tone={TONES[verdict]} title={verdicts[verdict]}>
        {#if verdict === 'never_read'}<p>{name}</p>{/if}
        {#if quotation && verdict !== 'verified'}<p>{t.quoted(quotation)}</p>{/if}
      </Notice>
      {#if source}
        <div>
          <p class="title">{source.title || source.origin}</p>
          {#if source.title}<p class="muted small clip">{source.origin}</p>{/if}
          <p class="muted small">
            S{source.number} · {sourceKinds[source.kind]} · {t.saved(format.dateTime(source.read_at))}
          </p>
        </div>
      {/if}
      {#if passage}
        {#if verdict === 'not_in_source'}<p class="eyebrow">{t.closest}</p>{/if}
        {#key passage}
          <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
          <!-- prettier-ignore -->
          <blockquote tabindex="0">{passage.before}{#if passage.text}<mark class={verdict} {@attach centre}>{passage.text}</mark>{/if}{passage.after}</blockquote>
        {/key}
      {/if}
    </div>
    {#snippet actions()}
      {#if citations.length > 1}
        <Button kind="quiet" small icon={ChevronLeft} label={t.previous} onclick={() => step(-1)} />
        <span class="muted small numeric" aria-live="polite">{index + 1} / {citations.length}</span>
        <Button kind="quiet" small icon={ChevronRight} label={t.next} onclick={() => step(1)} />
      {/if}
      <span class="grow"></span>
      {#if source && /^https?:/.test(source.origin)}
        <Button onclick={() => attempt(openLink(source.origin))}>{t.openPage}</Button>
      {:else if source && source.kind !== 'tool'}
        <Button onclick={() => attempt(openFile(source.origin))}>{t.openFile}</Button>
      {/if}
    {/snippet}
  </Dialog>
{/if}

<style>
  /* One height for every citation, so that Next stays under the pointer. */
  .citation {
    height: min(420px, 100vh - 190px);
  }
  .title {
    font-weight: 580;
  }
  blockquote {
    min-height: 72px;
    margin: 0;
    padding: 14px 18px;
    overflow-y: auto;
    border-radius: 10px;
    background: var(--sunken);
    color: var(--muted);
    font: 16px/1.6 var(--serif);
    white-space: pre-wrap;
  }
  mark {
    padding: 2px 0;
    border-radius: 3px;
    background: color-mix(in srgb, var(--accent) 22%, transparent);
    color: var(--ink);
  }
  .not_in_source {
    background: color-mix(in srgb, var(--danger) 18%, transparent);
  }
</style>
