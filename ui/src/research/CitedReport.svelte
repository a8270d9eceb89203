<!-- A report whose citations are numbers that open the archived passage. -->
<script lang="ts">
  import { call } from '../bridge';
  import { FailureNotice, Markdown, Query } from '../kit';
  import type { Card, CitationVerdict } from '../protocol';
  import PassageDialog from './PassageDialog.svelte';
  import { verdicts } from './strings';

  let { card }: { card: Card } = $props();
  /** Keeps a number on the line of its claim, and tells it from a number that the report itself wrote. */
  const JOINER = '\u2060';
  const SIGNS: Record<CitationVerdict, string> = {
    verified: '✓',
    no_quotation: '?',
    not_in_source: '✗',
    never_read: '✗',
  };

  const { ticket, report } = $derived(card);
  const cited = new Query(() => (void report, call('cited_report', { ticket })));
  const citations = $derived(cited.value?.citations ?? []);
  let shown = $state<number>();

  const marks = $derived(
    citations.map(({ verdict }, index) => ({
      text: `${JOINER}${index + 1}${verdict === 'verified' ? '' : ` ${SIGNS[verdict]}`}${JOINER}`,
      title: `${SIGNS[verdict]} ${verdicts[verdict]}`,
      onclick: () => (shown = index),
    })),
  );
  const text = $derived(
    cited.value?.text
      .replaceAll(JOINER, '')
      .replace(/\uE000(\d+)\uE001/g, (_, index) => marks[Number(index)]?.text ?? ''),
  );
</script>

<FailureNotice failure={cited.failure} onretry={cited.reload} />
{#if text !== undefined || cited.failure}
  <div class="cited"><Markdown text={text ?? report ?? ''} {marks} /></div>
{/if}
{#if shown !== undefined}
  <PassageDialog {citations} bind:index={shown} onclose={() => (shown = undefined)} />
{/if}

<style>
  .cited :global(.prose button.mark) {
    min-width: 18px;
    margin-left: 3px;
    padding: 0 5px;
    border-radius: 9px;
    background: var(--accent-soft);
    font-size: 11px;
    line-height: 18px;
    text-align: center;
    vertical-align: 1px;
    white-space: nowrap;
  }
  .cited :global(.prose button.mark:hover) {
    box-shadow: 0 0 0 1px currentColor;
  }
  .cited :global(.prose button.mark[title^='?']) {
    background: var(--brass-soft);
    color: var(--brass);
  }
  .cited :global(.prose button.mark[title^='✗']) {
    background: var(--danger-soft);
    color: var(--danger);
  }
</style>
