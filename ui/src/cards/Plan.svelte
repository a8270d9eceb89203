<script lang="ts">
  import { app } from '../state/app.svelte';
  import Card from './Card.svelte';
  import { t } from './strings';

  let { tickets }: { tickets: string[] } = $props();
  const cards = $derived(tickets.flatMap((ticket) => app.cards.get(ticket) ?? []).filter(({ reviews }) => !reviews));
  const done = $derived(cards.filter(({ status }) => status === 'done').length);
</script>

<div class="plan box">
  {#if cards.length > 1}
    <div class="head row eyebrow numeric">
      <span class="grow">{t.plan(cards.length)}</span>
      <span>{t.planProgress(done, cards.length)}</span>
      <span class="pips" aria-hidden="true">
        {#each cards.slice(0, 16) as { ticket, status } (ticket)}<i class={status}></i>{/each}
      </span>
    </div>
  {/if}
  <ol>
    {#each cards as card (card.ticket)}
      {const review = $derived(app.cards.get(app.reviews.get(card.ticket) ?? ''))}
      <li>
        <Card {card} />
        {#if review}<div class="review"><Card card={review} /></div>{/if}
      </li>
    {/each}
  </ol>
</div>

<style>
  .plan {
    box-shadow: var(--shadow);
  }
  .head {
    padding: 8px 14px;
    border-bottom: 1px solid var(--line);
  }
  .pips {
    display: flex;
    gap: 3px;
  }
  i {
    width: 12px;
    height: 4px;
    border-radius: 2px;
    background: var(--line);
  }
  .working {
    background: color-mix(in srgb, var(--accent) 35%, var(--line));
  }
  .done {
    background: var(--accent);
  }
  .waiting {
    background: var(--brass-line);
  }
  .failed {
    background: var(--danger);
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  .review {
    position: relative;
    margin-left: 46px;
  }
  .review::before {
    position: absolute;
    top: -8px;
    left: -16px;
    width: 22px;
    height: 32px;
    border: solid var(--line-strong);
    border-width: 0 0 1px 1px;
    border-radius: 0 0 0 10px;
    content: '';
  }
</style>
