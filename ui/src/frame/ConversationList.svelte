<script lang="ts">
  import { attempt, Button, common } from '../kit';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import ConversationMenu from './ConversationMenu.svelte';
  import NavItem from './NavItem.svelte';
  import { t } from './strings';

  const DAY = 86_400_000;

  const entries = $derived.by(() => {
    const now = new Date();
    const midnight = new Date(now.getFullYear(), now.getMonth(), now.getDate()).getTime();
    const period = (at: number) =>
      at >= midnight ? t.today : at >= midnight - DAY ? t.yesterday : at >= midnight - 7 * DAY ? t.thisWeek : t.earlier;
    return [...app.conversations.values()]
      .sort((a, b) => b.updated_at - a.updated_at)
      .map((conversation) => ({ conversation, period: period(conversation.updated_at) }));
  });

  /** Each conversation's dot. Later entries win. */
  const dots = $derived.by(() => {
    const cards = [...app.openCards.values()];
    const waiting = [...app.prompts, ...cards.filter(({ status }) => status === 'waiting')];
    return Object.fromEntries<'working' | 'unread' | 'needsYou'>([
      ...[...app.turns, ...cards.map(({ conversation }) => conversation)].map((id) => [id, 'working'] as const),
      ...[...chat.unread].map((id) => [id, 'unread'] as const),
      ...waiting.map(({ conversation }) => [conversation, 'needsYou'] as const),
    ]);
  });

  /** The one row that has a menu, since a hundred of them would slow the start. */
  let touched = $state('');
</script>

{#each entries as { conversation, period }, index (conversation.conversation)}
  {const id = $derived(conversation.conversation)}
  {const dot = $derived(dots[id])}
  {#if period !== entries[index - 1]?.period}<p class="eyebrow">{period}</p>{/if}
  <div class="entry" role="presentation" onpointerenter={() => (touched = id)} onfocusin={() => (touched = id)}>
    <NavItem
      label={conversation.title || t.newChat}
      current={navigation.page === 'chat' && chat.id === id}
      onclick={() => chat.open(id)}
    >
      <span class="end">
        {#if dot}<span class={['dot', dot]} role="img" aria-label={t[dot]}></span>{/if}
      </span>
    </NavItem>
    {#if touched === id}<div class="options"><ConversationMenu {conversation} /></div>{/if}
  </div>
{:else}
  <p class="muted small">{t.noChats}</p>
{/each}
{#if app.hasOlderConversations}
  <Button kind="quiet" small onclick={() => attempt(app.loadOlderConversations())}>{common.showMore}</Button>
{/if}

<style>
  p {
    padding: 16px 10px 4px;
  }
  .entry {
    position: relative;
  }
  .end {
    display: grid;
    flex: none;
    place-items: center;
    width: 12px;
  }
  .dot {
    width: 7px;
    height: 7px;
    border: 1.5px solid var(--accent);
    border-radius: 50%;
  }
  .unread {
    background: var(--accent);
  }
  .needsYou {
    border-color: var(--brass);
    background: var(--brass);
  }
  .options {
    position: absolute;
    top: 2px;
    right: 2px;
    display: flex;
  }
  .entry:not(:hover, :focus-within) .options > :global(button[aria-expanded='false']) {
    opacity: 0;
  }
  .entry:is(:hover, :focus-within) .dot {
    opacity: 0;
  }
</style>
