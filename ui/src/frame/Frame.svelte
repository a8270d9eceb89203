<script lang="ts">
  import { tick } from 'svelte';
  import { call } from '../bridge';
  import Chat from '../chat/Chat.svelte';
  import { attempt, Lazy } from '../kit';
  import { belongsToIme } from '../kit/keys';
  import PromptDock from '../prompts/PromptDock.svelte';
  import { pages } from '../registry';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import { raiseAlerts } from './alerts';
  import Sidebar from './Sidebar.svelte';
  import TopBar from './TopBar.svelte';

  const loadSettings = () => import('../settings/SettingsPage.svelte');
  const panels = {
    activity: () => import('../activity/Activity.svelte'),
    debug: () => import('../debug/DebugPanel.svelte'),
  };
  const loadPage = $derived(
    navigation.page === 'settings' ? loadSettings : pages.find(({ id }) => id === navigation.page)?.load,
  );

  /** A page that is already open does not take the keyboard again by itself. */
  async function reach(page: string, field: string) {
    navigation.go(page);
    await tick();
    document.querySelector<HTMLElement>(field)?.focus();
  }

  const shortcuts: Record<string, () => unknown> = {
    n: () => chat.open(null).then(() => reach('chat', '#composer')),
    ',': () => navigation.go('settings'),
    k: () => reach('search', 'main input'),
    j: () => navigation.toggle('activity'),
    d: () => navigation.toggle('debug'),
    l: () => reach('chat', '#composer'),
    '.': () => document.getElementById('prompt')?.focus(),
  };

  function onkeydown(event: KeyboardEvent) {
    if (belongsToIme(event) || document.querySelector('dialog[open]')) return;
    if (event.key === 'Escape') [navigation.panel, navigation.drawer] = [null, false];
    const held = navigator.userAgent.includes('Mac OS') ? event.metaKey : event.ctrlKey;
    const run = held && !event.altKey && shortcuts[event.key.toLowerCase()];
    if (!run) return;
    event.preventDefault();
    navigation.drawer = false;
    void tick().then(run);
  }

  /** No event says that midnight has passed. */
  let day = new Date().getDate();
  function onfocus() {
    if (day === (day = new Date().getDate())) return;
    void attempt(call('overview').then(({ today }) => (app.today = today)));
  }

  /** A window that has grown has no drawer, and its page must not stay inert. */
  function onresize() {
    if (navigation.drawer && !document.getElementById('drawer')?.offsetParent) navigation.drawer = false;
  }

  $effect(raiseAlerts);
</script>

<svelte:window {onkeydown} {onfocus} {onresize} />

<div class="frame">
  <Sidebar />
  <div class="middle" inert={navigation.drawer}>
    <TopBar />
    <div class="below">
      <main>
        {#if loadPage}
          <div class="page"><Lazy load={loadPage} props={{}} /></div>
          <PromptDock />
        {:else}
          <Chat />
        {/if}
      </main>
      {#if navigation.panel}<Lazy load={panels[navigation.panel]} props={{}} />{/if}
    </div>
  </div>
</div>

<style>
  div,
  main {
    display: flex;
    flex: 1;
    min-width: 0;
    min-height: 0;
  }
  .frame {
    height: 100%;
  }
  .middle,
  main {
    flex-direction: column;
  }
  .below,
  main {
    position: relative;
  }
</style>
