<script lang="ts">
  import Settings from '@lucide/svelte/icons/settings';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import { local } from '../kit';
  import { pages } from '../registry';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import ConversationList from './ConversationList.svelte';
  import Logo from './Logo.svelte';
  import NavItem from './NavItem.svelte';
  import { t } from './strings';

  let nav: HTMLElement;
  $effect(() => {
    if (!navigation.drawer) return;
    nav.querySelector('button')?.focus();
    return () => document.getElementById('drawer')?.focus();
  });
</script>

{#if navigation.drawer}
  <div class="backdrop" role="presentation" onclick={() => (navigation.drawer = false)}></div>
{/if}
<nav aria-label={t.sidebar} class={{ open: navigation.drawer }} bind:this={nav}>
  {#if app.isAttached}
    <div class="brand row display"><Logo size={26} /><span>Retinue</span></div>
    <div class="list">
      <NavItem
        label={t.newChat}
        icon={SquarePen}
        current={navigation.page === 'chat' && !chat.id}
        onclick={() => chat.open(null)}
      />
      {#each pages as { id, title, icon } (id)}
        <NavItem label={local(title)} {icon} current={navigation.page === id} onclick={() => navigation.go(id)} />
      {/each}
      <ConversationList />
    </div>
    <div class="foot">
      <NavItem
        label={t.settings}
        icon={Settings}
        current={navigation.page === 'settings'}
        onclick={() => navigation.go('settings')}
      />
    </div>
  {/if}
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: 248px;
    border-right: 1px solid var(--line);
    background: var(--side);
  }
  .brand {
    flex: none;
    height: 52px;
    padding: 0 14px;
    font-size: 21px;
    font-weight: 520;
  }
  .brand span {
    padding-top: 5px;
  }
  .list {
    flex: 1;
    padding: 2px 8px 8px;
    overflow-y: auto;
  }
  .foot {
    padding: 8px;
    border-top: 1px solid var(--line);
  }
  @media (max-width: 820px) {
    nav,
    .backdrop {
      position: fixed;
      z-index: 20;
      inset: 0;
    }
    nav:not(.open) {
      display: none;
    }
    .backdrop {
      background: #0c100e70;
    }
  }
</style>
