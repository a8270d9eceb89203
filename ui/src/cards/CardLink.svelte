<script lang="ts">
  import { call } from '../bridge';
  import { Avatar, Query } from '../kit';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { nameOf } from './describe';
  import { t } from './strings';

  let { ticket }: { ticket: string } = $props();
  const card = $derived(app.cards.get(ticket));
  // Its plan may be on a page that is not loaded.
  new Query(() => (card ? undefined : call('card', { ticket }).then(({ card }) => app.addCards([card]))));
</script>

<button class="row small" title={card?.task} onclick={() => chat.open(card?.conversation ?? chat.id, ticket)}>
  <Avatar member={card && app.member(card.role)} size={18} />
  {card ? nameOf(card.role) : t.aTask}
</button>

<style>
  button {
    gap: 6px;
    height: 26px;
    padding: 0 10px 0 3px;
    border: 1px solid var(--line);
    border-radius: 13px;
    background: var(--surface);
  }
  button:hover {
    border-color: var(--accent);
  }
</style>
