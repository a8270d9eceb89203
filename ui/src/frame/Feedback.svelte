<script lang="ts">
  import Reminders from '../calendar/Reminders.svelte';
  import { Button, common, Dialog, FailureNotice } from '../kit';
  import { feedback } from '../kit/feedback.svelte';
  import { app } from '../state/app.svelte';

  function settle(confirmed: boolean) {
    feedback.confirmation?.settle(confirmed);
    feedback.confirmation = null;
  }
</script>

<div class="top stack" role="status">
  {#if feedback.failure}
    <div class="floating">
      <FailureNotice failure={feedback.failure}>
        <Button small onclick={() => (feedback.failure = null)}>{common.close}</Button>
      </FailureNotice>
    </div>
  {/if}
  {#if app.isAttached}<Reminders />{/if}
  {#if feedback.note}<p class="note">{feedback.note}</p>{/if}
</div>
<div class="screen-reader" aria-live="polite">{feedback.announcement}</div>

{#if feedback.confirmation}
  {const { title, text, action } = $derived(feedback.confirmation)}
  <Dialog {title} onclose={() => settle(false)}>
    <p>{text}</p>
    {#snippet actions()}
      <Button onclick={() => settle(false)}>{common.cancel}</Button>
      <Button kind="danger" onclick={() => settle(true)}>{action}</Button>
    {/snippet}
  </Dialog>
{/if}

<style>
  .top {
    position: fixed;
    z-index: 40;
    top: 56px;
    left: 50%;
    align-items: center;
    width: max-content;
    max-width: min(480px, 92vw);
    transform: translateX(-50%);
  }
  .floating,
  .note {
    border-radius: 10px;
    box-shadow: var(--shadow-large);
  }
  .note {
    padding: 7px 14px;
    background: var(--ink);
    color: var(--paper);
  }
  .screen-reader {
    top: 0;
  }
</style>
