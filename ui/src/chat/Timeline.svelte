<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down';
  import { tick } from 'svelte';
  import Plan from '../cards/Plan.svelte';
  import { Button, holdFocus } from '../kit';
  import StreamingMarkdown from '../markdown/StreamingMarkdown.svelte';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { onEvent } from '../state/events';
  import FailedReply from './FailedReply.svelte';
  import PersonMessage from './PersonMessage.svelte';
  import Reply from './Reply.svelte';
  import { t } from './strings';
  import Voice from './Voice.svelte';

  let { conversation }: { conversation: string } = $props();
  const NEAR = 32;
  const MOST_LINES = 150;

  let scroller: HTMLElement;
  let following = $state(true);
  let lastTop = 0;
  const stream = $derived(app.streams.get(conversation));
  const replying = $derived(app.turns.has(conversation));
  const asking = $derived(app.prompts.some((prompt) => prompt.conversation === conversation && !prompt.ticket));
  const atEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR;

  function follow() {
    following = true;
    scroller.scrollTop = scroller.scrollHeight;
    lastTop = scroller.scrollTop;
  }

  function watchSize(content: HTMLElement) {
    const observer = new ResizeObserver(() => (following || atEnd()) && follow());
    observer.observe(content);
    observer.observe(content.parentElement ?? content);
    return () => observer.disconnect();
  }

  function onscroll() {
    // Only scrolling up lets go of the end: text may have arrived since the last step down.
    following = atEnd() || (following && scroller.scrollTop >= lastTop);
    lastTop = scroller.scrollTop;
    if (!following && lastTop < 200) void loadEarlier();
  }

  /** What the person unfolds must stay where they clicked it. */
  function onclickcapture({ target }: MouseEvent) {
    if (target instanceof Element && target.closest('[aria-expanded=false]')) following = false;
  }

  async function loadEarlier() {
    if (!chat.hasEarlier || chat.loading) return;
    following = false;
    const first = scroller.querySelector<HTMLElement>('.line');
    const before = first?.offsetTop ?? 0;
    await chat.loadEarlier();
    await tick();
    if (first?.isConnected) scroller.scrollTop += first.offsetTop - before;
  }

  $effect(() => onEvent('line', (line) => line.conversation === conversation && line.kind === 'person' && follow()));

  // A chat that stays open all day lets go of its old lines, which can be paged in again.
  $effect(() => {
    if (!following || chat.seeking || chat.lines.length <= MOST_LINES) return;
    chat.lines = chat.lines.slice(-MOST_LINES / 2);
    chat.hasEarlier = true;
  });

  $effect(() => {
    if (chat.sought === null) return;
    const target = document.getElementById(`at-${chat.sought}`);
    following = false;
    [chat.sought, chat.seeking] = [null, false];
    target?.scrollIntoView({ block: 'start' });
    (target?.querySelector('button') ?? scroller).focus({ preventScroll: true });
    target?.animate({ backgroundColor: ['#d9a94a40', 'transparent'] }, 1200);
  });
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<section aria-label={t.messages} tabindex="0" bind:this={scroller} {onscroll} {@attach holdFocus}>
  <div class="content" role="presentation" {onclickcapture} {@attach watchSize}>
    {#if chat.hasEarlier}
      <div class="earlier"><Button kind="quiet" small onclick={loadEarlier}>{t.earlier}</Button></div>
    {/if}
    {#each chat.lines as line (line.line)}
      <div class={['line', line.kind]} id="at-{line.line}">
        {#if line.kind === 'person'}
          <PersonMessage {line} />
        {:else if line.kind === 'assistant'}
          <Reply {line} />
        {:else if line.kind === 'plan'}
          <Plan tickets={line.tickets} />
        {:else}
          <FailedReply {line} latest={line === chat.lines.at(-1) && !replying} />
        {/if}
      </div>
    {/each}
    {#if replying || stream}
      <div class="line" id="streaming" aria-busy="true">
        <Voice>
          {#if stream}<StreamingMarkdown {stream} />{:else}<p class="muted thinking">
              {asking ? t.asking : t.thinking}
            </p>{/if}
        </Voice>
      </div>
    {/if}
  </div>
</section>
{#if !following}
  <div class="latest"><Button icon={ArrowDown} label={t.latest} onclick={() => (follow(), scroller.focus())} /></div>
{/if}

<style>
  section {
    position: absolute;
    inset: 0;
    padding: 0 10px 0 20px;
    overflow: hidden scroll;
    outline-offset: -2px;
    contain: strict;
    overflow-anchor: none;
    scroll-padding: 12px 0;
  }
  .content {
    max-width: var(--column);
    margin: 0 auto;
    padding: 12px 0 8px;
  }
  .line {
    margin-bottom: 18px;
    border-radius: var(--radius-large);
  }
  .plan,
  .failure {
    margin-left: 40px;
  }
  .earlier {
    margin-bottom: 14px;
    text-align: center;
  }
  .thinking {
    line-height: 1.65;
  }
  .latest {
    position: absolute;
    bottom: 10px;
    left: calc(50% - 17px);
  }
  .latest :global(button) {
    border-radius: 50%;
    box-shadow: var(--shadow-large);
  }
  @media (max-width: 620px) {
    .plan,
    .failure {
      margin-left: 0;
    }
  }
</style>
