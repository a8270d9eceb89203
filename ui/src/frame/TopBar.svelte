<script lang="ts">
  import PanelLeft from '@lucide/svelte/icons/panel-left';
  import { Button, format, shortcut } from '../kit';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import ConversationMenu from './ConversationMenu.svelte';
  import { t } from './strings';

  const statuses = $derived([...app.openCards.values()].map(({ status }) => status));
  const waiting = $derived(statuses.filter((status) => status === 'waiting').length);
  const running = $derived(statuses.length - waiting);
  const spent = $derived(format.cost(app.today));
  const conversation = $derived(navigation.page === 'chat' ? chat.conversation : undefined);
</script>

{#snippet fitted(full: string, brief: string)}<span class="full">{full}</span><span class="brief">
    {brief}
  </span>{/snippet}

<header class="row">
  <span class="drawer">
    <Button
      id="drawer"
      kind="quiet"
      icon={PanelLeft}
      label={t.sidebar}
      aria-expanded={navigation.drawer}
      onclick={() => (navigation.drawer = !navigation.drawer)}
    />
  </span>
  <div class="row grow">
    {#if conversation}
      <h1 class="clip">{conversation.title || t.newChat}</h1>
      <ConversationMenu {conversation} />
      {#if conversation.spend.calls}
        <span class="spend muted small numeric" title={format.usage(conversation.spend)}>
          {t.thisChat(format.cost(conversation.spend))}
        </span>
      {/if}
    {/if}
  </div>
  <button
    id="activity"
    class="row small numeric"
    title="{t.activity} ({shortcut('J')})"
    aria-expanded={navigation.panel === 'activity'}
    onclick={() => navigation.toggle('activity')}
  >
    <span class={['dot', { running }]}></span>
    <span>{t.running(running)}</span>
    {#if waiting}<span class="part waiting">{@render fitted(t.waiting(waiting), t.waitingInBrief(waiting))}</span>{/if}
    <span class="part muted">{@render fitted(t.spentToday(spent), spent)}</span>
  </button>
</header>

<style>
  header {
    flex: none;
    height: 52px;
    padding: 0 12px 0 20px;
  }
  h1 {
    font-size: 14px;
    font-weight: 560;
  }
  .spend {
    flex: none;
    margin: 0 8px 0 auto;
  }
  button {
    flex: none;
    height: 30px;
    padding: 0 12px;
    border: 1px solid var(--line);
    border-radius: 15px;
    background: var(--surface);
    font-weight: 500;
  }
  button:hover,
  button[aria-expanded='true'] {
    border-color: var(--line-strong);
  }
  .dot {
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--line-strong);
  }
  .running {
    background: var(--accent);
    box-shadow: 0 0 0 3px var(--accent-soft);
  }
  .part {
    padding-left: 8px;
    border-left: 1px solid var(--line);
    line-height: 14px;
  }
  .waiting {
    color: var(--brass);
  }
  .drawer {
    display: none;
    margin-left: -12px;
  }
  @media (max-width: 820px) {
    .drawer {
      display: flex;
    }
    .spend {
      display: none;
    }
  }
  .brief {
    display: none;
  }
  @media (max-width: 560px) {
    .full {
      display: none;
    }
    .brief {
      display: inline;
    }
  }
</style>
