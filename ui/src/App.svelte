<script lang="ts">
  import { asFailure, labelTray, setFrameTheme } from './bridge';
  import Feedback from './frame/Feedback.svelte';
  import Frame from './frame/Frame.svelte';
  import Logo from './frame/Logo.svelte';
  import { t } from './frame/strings';
  import { FailureNotice, Lazy, locale, toast } from './kit';
  import { feedback } from './kit/feedback.svelte';
  import { setLanguage } from './kit/language.svelte';
  import type { Failure } from './protocol';
  import { app } from './state/app.svelte';
  import { connect, loadFromPage } from './state/connect';

  let isLoaded = $state(loadFromPage());
  let failure = $state.raw<Failure>();
  const appearance = $derived(app.settings?.window.appearance ?? 'system');
  const systemDark = matchMedia('(prefers-color-scheme: dark)');
  const loadWelcome = () => import('./welcome/Welcome.svelte');

  async function attach() {
    try {
      await connect(reconnect);
      isLoaded = true;
    } catch (error) {
      failure = asFailure(error);
    }
  }

  async function reconnect() {
    [isLoaded, failure] = [false, undefined];
    await attach();
    if (failure) return;
    feedback.failure = null;
    toast(t.reconnected);
  }
  void attach();

  function paint() {
    const system = systemDark.matches ? 'dark' : 'light';
    document.documentElement.dataset.theme = appearance === 'system' ? system : appearance;
  }
  systemDark.addEventListener('change', paint);
  $effect.pre(paint);
  $effect.pre(() => setLanguage(app.settings?.window.language ?? 'system'));

  let frameTheme = 'system';
  $effect(() => {
    if (appearance !== frameTheme) void setFrameTheme(appearance === 'system' ? null : appearance);
    frameTheme = appearance;
  });
  $effect(() => {
    document.documentElement.lang = locale();
    if (app.isAttached) void labelTray(t.trayOpen, t.trayQuit);
  });

  /** The web view's own menu offers Reload and Back. It is kept only for text. */
  function oncontextmenu(event: MouseEvent) {
    const inField = event.target instanceof Element && event.target.matches('input, textarea');
    if (!inField && getSelection()?.isCollapsed) event.preventDefault();
  }
</script>

<svelte:window {oncontextmenu} />

{#if failure}
  <main class="stack">
    <Logo size={44} />
    <h1 class="display">{t.cannotStart}</h1>
    <FailureNotice {failure} onretry={reconnect} />
  </main>
{:else if isLoaded}
  {#if app.hasModel}<Frame />{:else}<Lazy load={loadWelcome} props={{}} />{/if}
{/if}
<Feedback />

<style>
  main {
    justify-content: center;
    max-width: 520px;
    height: 100%;
    margin: auto;
    padding: 24px;
  }
</style>
