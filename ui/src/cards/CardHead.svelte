<!-- A task in brief: who, what, how far, and Stop. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import CircleStop from '@lucide/svelte/icons/circle-stop';
  import { call } from '../bridge';
  import { attempt, Avatar, Badge, Button, format, local, now, type Tone } from '../kit';
  import type { Card, Status } from '../protocol';
  import { app, isOpen } from '../state/app.svelte';
  import { activityOf, isAsking, nameOf } from './describe';
  import { statusNames, t } from './strings';

  /** Without `expanded` it is the narrow form, which leads to the card. */
  let { card, expanded, onclick }: { card: Card; expanded?: boolean; onclick: () => unknown } = $props();
  const TONES: Partial<Record<Status, Tone>> = { working: 'good', waiting: 'attention', failed: 'danger' };

  let head: HTMLElement;
  const member = $derived(app.member(card.role));
  const name = $derived(nameOf(card.role));
  const task = $derived(card.reviews ? t.audit : card.task);
  const asking = $derived(isAsking(card));
  const activity = $derived(activityOf(card));
  const worked = $derived(card.worked_ms + (card.working_since === null ? 0 : now() - card.working_since));
  const meter = $derived([worked > 0 && format.duration(worked), card.spend.calls > 0 && format.cost(card.spend)]);

  function stop() {
    void attempt(call('abort', { ticket: card.ticket }));
    head.focus();
  }
</script>

<div class={['head', card.status, { narrow: expanded === undefined }]}>
  <button class="summary" aria-expanded={expanded} bind:this={head} {onclick}>
    <span class="face"><Avatar {member} size={34} /></span>
    <span class="who clip"><b>{name}</b> <span class="muted small">{member && local(member.title)}</span></span>
    <span class="state row">
      <span class="meter muted numeric">{meter.filter(Boolean).join(' · ')}</span>
      <Badge tone={asking ? 'attention' : TONES[card.status]} icon={card.status === 'done' ? Check : undefined}>
        {asking ? t.asking : statusNames[card.status]}
      </Badge>
    </span>
    <span class={['task', { clip: !expanded }]}>{expanded ? task : task.slice(0, 200)}</span>
    {#if activity && !(expanded && card.status === 'done')}<span class="activity clip muted small">
        {activity}
      </span>{/if}
    {#if expanded !== undefined && !isOpen(card)}
      <span class="chevron muted"><ChevronDown size={16} aria-hidden="true" /></span>
    {/if}
  </button>
  {#if isOpen(card)}
    <div class="stop"><Button kind="quiet" small icon={CircleStop} label={t.stopWhom(name)} onclick={stop} /></div>
  {/if}
</div>

<style>
  .head {
    position: relative;
  }
  .summary {
    display: grid;
    grid-template-columns: 46px minmax(0, 1fr) auto 34px;
    width: 100%;
    padding: 10px 10px 11px 14px;
    border-radius: 13px;
    outline-offset: -2px;
  }
  .face {
    display: flex;
    grid-row: 1 / 3;
    align-self: start;
    justify-self: start;
    margin-top: 3px;
    border-radius: 50%;
  }
  .working .face {
    outline: 1.5px solid var(--accent);
    outline-offset: 1.5px;
  }
  .aborted .face {
    opacity: 0.55;
  }
  .who {
    align-self: center;
  }
  b {
    margin-right: 3px;
    font-size: 13.5px;
    font-weight: 600;
  }
  .summary:hover b {
    color: var(--accent);
  }
  .meter {
    padding-left: 8px;
    font-size: 12px;
    white-space: nowrap;
  }
  .task,
  .activity {
    grid-column: 2 / 4;
  }
  .task {
    font-size: 13.5px;
  }
  .task:not(.clip) {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .chevron {
    display: flex;
    grid-area: 1 / 4;
    place-self: center end;
    margin-right: 6px;
  }
  [aria-expanded='true'] .chevron {
    rotate: 180deg;
  }
  .stop {
    position: absolute;
    top: 7px;
    right: 9px;
    display: flex;
  }
  .stop :global(svg) {
    width: 19px;
    height: 19px;
    stroke-width: 1.6;
  }
  .stop :global(rect) {
    fill: currentColor;
  }
  .stop :global(button:hover) {
    color: var(--danger);
  }
  .narrow .who .muted {
    display: none;
  }
  .narrow .state {
    display: contents;
  }
  .narrow .meter {
    grid-area: 4 / 2 / 5 / 4;
    padding: 0;
  }
  @media (max-width: 620px) {
    .state {
      display: contents;
    }
    .meter {
      grid-area: 4 / 2 / 5 / 4;
      padding: 0;
    }
  }
</style>
