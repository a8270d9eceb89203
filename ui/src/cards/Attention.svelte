<!-- Why a task has paused or failed, and the way on. It shows on a collapsed card too. -->
<script lang="ts">
  import { call } from '../bridge';
  import { attempt, Button, common, FailureNotice, Markdown, Notice } from '../kit';
  import type { Card, Pause } from '../protocol';
  import { nameOf } from './describe';
  import FollowUp from './FollowUp.svelte';
  import { pauseReasons, t } from './strings';

  let { card }: { card: Card } = $props();
  const retry = () => attempt(call('retry', { ticket: card.ticket }));
  const pause = $derived(card.pause ?? 'progress');
  const labels: Partial<Record<Pause, string>> = $derived({
    unanswered: t.askAgain,
    ticket_budget: t.continueWithBudget,
    daily_budget: t.continueWithBudget,
  });
</script>

{#if card.status === 'failed' && card.failure}
  <FailureNotice failure={card.failure} onretry={card.granted ? retry : undefined} />
{:else if card.status === 'failed' && card.job === 'batch'}
  {#if card.granted}<Button small onclick={retry}>{t.retryFailed}</Button>{/if}
{:else if card.status === 'failed'}
  <Notice tone="danger">
    {card.report?.slice(0, 400)}
    {#snippet actions()}
      {#if card.granted}<Button small onclick={retry}>{common.retry}</Button>{/if}
    {/snippet}
  </Notice>
{:else if pause === 'question'}
  <Notice tone="attention" title={pauseReasons.question}>
    <div class="stack">
      <Markdown text={card.report ?? ''} />
      <FollowUp ticket={card.ticket} label={t.answer(nameOf(card.role))} />
    </div>
  </Notice>
{:else}
  <Notice tone="attention">
    {pauseReasons[pause]}
    {#snippet actions()}<Button small onclick={retry}>{labels[pause] ?? t.continue}</Button>{/snippet}
  </Notice>
{/if}
