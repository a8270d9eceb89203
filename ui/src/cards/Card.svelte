<script lang="ts">
  import { Lazy } from '../kit';
  import type { Card } from '../protocol';
  import { cardExtras } from '../registry';
  import { chat } from '../state/chat.svelte';
  import Attention from './Attention.svelte';
  import CardHead from './CardHead.svelte';

  let { card }: { card: Card } = $props();
  const { ticket } = $derived(card);
  const expanded = $derived(chat.expanded.has(ticket));
  const loadBody = () => import('./CardBody.svelte');
</script>

<article id="at-{ticket}" data-role={card.role} data-status={card.status}>
  <CardHead {card} {expanded} onclick={() => chat.expanded.delete(ticket) || chat.expanded.add(ticket)} />
  {#each cardExtras.filter(({ place, when }) => place === 'notice' && when(card)) as extra (extra)}
    <div><Lazy load={extra.load} props={{ card }} /></div>
  {/each}
  {#if card.status === 'waiting' || card.status === 'failed'}<div><Attention {card} /></div>{/if}
  {#if expanded}<div><Lazy load={loadBody} props={{ card }} /></div>{/if}
</article>

<style>
  article {
    scroll-margin-top: 48px;
  }
  div {
    padding: 0 14px 14px 60px;
  }
  @media (max-width: 620px) {
    div {
      padding-left: 14px;
    }
  }
</style>
