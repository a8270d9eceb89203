<script lang="ts">
  import { call } from '../bridge';
  import { FailureNotice, format, Lazy, Markdown, Query } from '../kit';
  import type { Card } from '../protocol';
  import { cardExtras } from '../registry';
  import { app } from '../state/app.svelte';
  import CardLink from './CardLink.svelte';
  import Changes from './Changes.svelte';
  import { nameOf } from './describe';
  import Files from './Files.svelte';
  import FollowUp from './FollowUp.svelte';
  import LiveOutput from './LiveOutput.svelte';
  import Steps from './Steps.svelte';
  import { t } from './strings';

  let { card }: { card: Card } = $props();

  const { ticket, status, report } = $derived(card);
  /** Changes when there may be a new step or change to read, and not with every event. */
  const progress = $derived(`${status} ${card.spend.calls} ${JSON.stringify(card.step)}`);
  const detail = new Query(() => (void progress, call('card', { ticket })));
  const stream = $derived(app.streams.get(ticket));
  const ownReport = $derived(cardExtras.find(({ place, when }) => place === 'report' && when(card))?.load);
  const asksQuestion = $derived(status === 'waiting' && card.pause === 'question');
</script>

<div class="stack">
  {#if card.after.length}
    <div class="row wrap">
      <span class="eyebrow">{t.follows}</span>
      {#each card.after as earlier (earlier)}<CardLink ticket={earlier} />{/each}
    </div>
  {/if}
  {#if detail.value?.follow_ups.length}
    <section>
      <p class="eyebrow">{t.followUps}</p>
      {#each detail.value.follow_ups as text, index (index)}<p class="lines">{text}</p>{/each}
    </section>
  {/if}
  {#if detail.value?.steps.length}<Steps steps={detail.value.steps} />{/if}
  <FailureNotice failure={detail.failure} onretry={detail.reload} />
  {#if stream}<LiveOutput {stream} />{/if}
  {#if report && !asksQuestion}
    <section class="report">
      <p class="eyebrow">{t.report}</p>
      {#if ownReport}<Lazy load={ownReport} props={{ card }} />{:else}<Markdown text={report} />{/if}
    </section>
  {/if}
  {#if card.files.length}
    <section>
      <p class="eyebrow">{t.files}</p>
      {#key report}<Files {ticket} paths={card.files} />{/key}
    </section>
  {/if}
  {#if !card.read_only}<Changes {card} {progress} />{/if}
  {#if card.granted && !card.reviews && !asksQuestion}
    <FollowUp {ticket} label={t.followUp(nameOf(card.role))} onsent={detail.reload} />
  {/if}
  {#if card.spend.calls}<p class="muted small numeric">{format.usage(card.spend)}</p>{/if}
</div>

<style>
  .stack {
    gap: 14px;
    font-size: 13.5px;
  }
  section > .eyebrow {
    margin-bottom: 4px;
  }
</style>
