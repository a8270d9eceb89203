<script lang="ts">
  import Paperclip from '@lucide/svelte/icons/paperclip';
  import { watchDrops } from '../bridge';
  import { Lazy } from '../kit';
  import PromptDock from '../prompts/PromptDock.svelte';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import Composer from './Composer.svelte';
  import Greeting from './Greeting.svelte';
  import { t } from './strings';

  const loadTimeline = () => import('./Timeline.svelte');
  const loadOutside = () => import('../channels/OutsideChat.svelte');
  let dragging = $state(false);
  $effect(() => {
    if (!app.isAttached) return;
    return watchDrops(
      (over) => (dragging = over),
      (paths) => chat.attach(paths),
    );
  });
</script>

{#if chat.id}
  <div class="timeline">
    {#key chat.id}<Lazy load={loadTimeline} props={{ conversation: chat.id }} />{/key}
  </div>
{:else}
  <Greeting />
{/if}
<PromptDock />
{#if chat.conversation?.outside}<Lazy load={loadOutside} props={{}} />{:else}<Composer />{/if}
{#if dragging}<div class="drop row display"><Paperclip size={22} aria-hidden="true" />{t.dropHere}</div>{/if}

<style>
  .timeline {
    position: relative;
    flex: 1;
    min-height: 60px;
  }
  .drop {
    position: absolute;
    inset: 0 12px 12px;
    justify-content: center;
    border: 2px dashed var(--accent);
    border-radius: var(--radius-large);
    background: var(--accent-soft);
    color: var(--accent);
    font-size: 24px;
    opacity: 0.95;
  }
</style>
