<script lang="ts">
  import Coffee from '@lucide/svelte/icons/coffee';
  import { call } from '../bridge';
  import CardHead from '../cards/CardHead.svelte';
  import Panel from '../frame/Panel.svelte';
  import { attempt, Button, Empty, format, Progress } from '../kit';
  import type { Card } from '../protocol';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import { t } from './strings';

  const cards = $derived(
    [...app.openCards.values()].sort((a, b) => a.conversation.localeCompare(b.conversation) || a.number - b.number),
  );
  const { daily_usd, daily_tokens } = $derived(app.settings.budget);
  // Whichever limit is nearer.
  const used = $derived(Math.max(app.today.usd / daily_usd || 0, app.today.tokens / daily_tokens || 0));

  function show({ conversation, ticket }: Card) {
    navigation.panel = null;
    void chat.open(conversation, ticket);
  }
</script>

<Panel title={t.title} width={350}>
  {#snippet actions()}
    {#if cards.length}<Button kind="danger" small onclick={() => attempt(call('abort_all'))}>{t.stopAll}</Button>{/if}
  {/snippet}
  <div class="today stack">
    <p class="eyebrow">{t.today}</p>
    <p>
      <span class="display">{format.cost(app.today)}</span>
      <span class="muted small">{t.ofBudget(format.money(daily_usd))}</span>
    </p>
    <Progress label={t.today} done={used} total={1} />
    <p class="muted small">{format.usage(app.today)}</p>
    <div class="row">
      <Button small onclick={() => (navigation.panel = 'debug')}>{t.modelCalls}</Button>
      <Button small onclick={() => navigation.go('settings', 'budget')}>{t.limits}</Button>
    </div>
  </div>
  <div class="cards">
    {#each cards as card, index (card.ticket)}
      {#if card.conversation !== cards[index - 1]?.conversation}
        <p class="eyebrow clip">{app.conversations.get(card.conversation)?.title}</p>
      {/if}
      <CardHead {card} onclick={() => show(card)} />
    {:else}
      <Empty icon={Coffee} title={t.nothing}>{t.nothingHint}</Empty>
    {/each}
  </div>
</Panel>

<style>
  .today {
    gap: 6px;
    padding: 12px 14px 14px;
    border-radius: 12px;
    background: var(--sunken);
  }
  .display {
    font-size: 26px;
  }
  .cards {
    margin-left: -14px;
  }
  .cards > p {
    padding: 8px 14px 0;
  }
</style>
