<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { untrack } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import { call } from '../bridge';
  import { attempt, Avatar, Button, Notice, shortcut } from '../kit';
  import type { Choice, Prompt } from '../protocol';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation, PANEL_COVERS } from '../state/navigation.svelte';
  import ActionDetail from './ActionDetail.svelte';
  import Countdown from './Countdown.svelte';
  import { askerOf, cautions, promptTitle, t } from './strings';

  /** `focused` is set only on a prompt that the person stepped to. */
  type Props = { prompt: Prompt; position: number; focused: boolean; onnext: () => void };
  let { prompt, position, focused, onnext }: Props = $props();
  /** A click meant for whatever was here a moment ago must not answer. */
  const GRACE_MS = 500;

  let armed = $state(false);
  const narrow = new MediaQuery(PANEL_COVERS);
  /** Under a panel that lies over the page, it shows only who asks. Nothing can be answered unseen. */
  const folded = $derived(narrow.current && navigation.panel !== null);
  const task = $derived(app.cards.get(prompt.ticket ?? '')?.task.slice(0, 200));
  const elsewhere = $derived(prompt.conversation !== chat.id && app.conversations.get(prompt.conversation)?.title);
  const lasting = $derived<Choice[]>(!prompt.lasting ? [] : prompt.ticket ? ['always', 'ticket'] : ['always']);

  $effect(() => {
    armed = false;
    if (folded) return;
    const timer = setTimeout(() => (armed = true), GRACE_MS);
    return () => clearTimeout(timer);
  });

  function enter(dialog: HTMLElement) {
    if (untrack(() => focused)) dialog.focus();
  }

  function unfold() {
    if (folded) navigation.panel = null;
  }

  function answer(choice: Choice) {
    armed = false;
    void attempt(call('answer', { prompt: prompt.prompt, choice })).then(() => (armed = true));
    (document.getElementById('composer') ?? document.querySelector<HTMLElement>('main h1'))?.focus({
      preventScroll: true,
    });
  }

  /** What is agreed to here stays in force, so "once" would mislead. */
  const STANDING = ['schedule', 'proposal', 'batch'];
</script>

<div
  id="prompt"
  class={['box', { folded }]}
  role="alertdialog"
  aria-modal="false"
  aria-labelledby="prompt-title"
  tabindex="-1"
  onfocus={unfold}
  {@attach enter}
>
  <div class="head row">
    <Avatar member={app.member(askerOf(prompt))} size={34} />
    <div class="grow">
      <p id="prompt-title" class={{ clip: folded }}>{promptTitle(prompt)}</p>
      <p class="muted small clip">{[elsewhere && t.inChat(elsewhere), task].filter(Boolean).join(' · ')}</p>
    </div>
    {#if folded}
      <Button small onclick={() => document.getElementById('prompt')?.focus()}>{t.show}</Button>
    {:else if app.prompts.length > 1}
      <Button kind="quiet" small title={t.next} onclick={onnext}>
        {t.position(position, app.prompts.length)}<ChevronRight size={14} aria-hidden="true" />
      </Button>
    {/if}
    <Countdown from={prompt.asked_at} to={prompt.expires_at} />
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <div class="detail stack" role="group" aria-labelledby="prompt-title" tabindex="0">
    {#if prompt.cautions.length}
      <Notice tone="attention">{prompt.cautions.map((caution) => cautions[caution]).join(' ')}</Notice>
    {/if}
    <ActionDetail action={prompt.action} conversation={prompt.conversation} />
  </div>
  <div class="choices row wrap">
    <Button busy={!armed} onclick={() => answer('deny')}>{t.deny}</Button>
    <span class="hint grow clip muted" aria-hidden="true">{t.byKeyboard(shortcut('.'))}</span>
    {#each lasting as choice (choice)}
      <Button kind="quiet" busy={!armed} onclick={() => answer(choice)}>{t[choice]}</Button>
    {/each}
    <Button kind="primary" busy={!armed} onclick={() => answer('once')}>
      {STANDING.includes(prompt.action.kind) ? t.confirm : t.once}
    </Button>
  </div>
</div>

<style>
  .box {
    display: flex;
    flex-direction: column;
    width: var(--column);
    min-width: 0;
    border-color: var(--brass-line);
    border-radius: 18px;
    box-shadow: 0 0 0 3px var(--brass-soft);
    pointer-events: auto;
  }
  .folded {
    position: absolute;
    inset: auto 12px 12px;
    width: auto;
    padding-bottom: 3px;
  }
  .folded :is(.detail, .choices) {
    display: none;
  }
  #prompt:focus-visible {
    border-color: var(--accent);
    outline: 1px solid var(--accent);
    outline-offset: 0;
  }
  .head {
    flex: none;
    gap: 12px;
    padding: 12px 16px 8px 14px;
  }
  #prompt-title {
    font-weight: 600;
  }
  .detail {
    gap: 8px;
    min-height: 32px;
    max-height: 260px;
    padding: 0 14px;
    overflow-y: auto;
    overflow-wrap: anywhere;
    outline-offset: -2px;
  }
  .detail > :global(*) {
    flex: none;
  }
  .detail :global(.listing) {
    max-height: none;
  }
  .choices {
    flex: none;
    gap: 4px;
    justify-content: end;
    padding: 10px 12px 12px 14px;
  }
  .hint {
    padding-left: 8px;
    font-size: 11.5px;
  }
  @media (max-width: 620px) {
    .hint {
      visibility: hidden;
    }
    .choices :global(button) {
      padding: 0 8px;
      font-size: 12.5px;
    }
  }
</style>
