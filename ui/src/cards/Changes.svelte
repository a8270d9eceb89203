<script lang="ts">
  import Undo2 from '@lucide/svelte/icons/undo-2';
  import { call } from '../bridge';
  import { Badge, Button, confirm, FailureNotice, Job, Query } from '../kit';
  import type { Card } from '../protocol';
  import ChangeList from './ChangeList.svelte';
  import { t } from './strings';

  let { card, progress }: { card: Card; progress: string } = $props();
  const { ticket } = $derived(card);
  const journal = new Query(() => (void progress, call('changes', { ticket })), 'changes');
  const job = new Job();

  async function undo(count: number) {
    if (!(await confirm({ title: t.undoTitle, text: t.undoText(count), action: t.undo }))) return;
    await job.run(() => call('undo', { ticket }));
    journal.reload();
  }
</script>

{#if journal.value?.changes.length}
  {const { changes, undo: state } = $derived(journal.value)}
  <section class="changes stack">
    <div class="row">
      <p class="eyebrow grow">{t.changes}</p>
      {#if state === 'possible'}
        <Button small icon={Undo2} busy={job.busy} onclick={() => undo(changes.length)}>{t.undo}</Button>
      {:else}
        <Badge>{t[state]}</Badge>
      {/if}
    </div>
    <ChangeList {changes} conversation={card.conversation} />
  </section>
{/if}
<FailureNotice failure={job.failure ?? journal.failure} />

<style>
  .stack {
    gap: 4px;
  }
</style>
