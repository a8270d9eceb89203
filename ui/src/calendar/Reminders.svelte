<!-- Reminders that have rung. They are stored, so one that rang before a restart is still here after it. -->
<script lang="ts">
  import { call, notify } from '../bridge';
  import { t } from '../frame/strings';
  import { attempt, Button, common, format, Notice, Query } from '../kit';
  import type { Reminder } from '../protocol';
  import { onEvent } from '../state/events';

  const SHOWN = 3;
  const reminders = new Query(() => call('reminders'), 'reminders');
  const words = ({ title, place, starts_at, all_day }: Reminder) => {
    const when = all_day ? format.date(starts_at) : format.dateTime(starts_at);
    return [title, when, place].filter(Boolean).join(' · ');
  };

  $effect(() => onEvent('reminder', (reminder) => notify(t.reminder, words(reminder))));
</script>

{#each reminders.value?.slice(0, SHOWN) ?? [] as reminder (reminder.uid)}
  <div>
    <Notice tone="attention" title={t.reminder}>
      <p>{words(reminder)}</p>
      {#snippet actions()}
        <Button small onclick={() => attempt(call('dismiss_reminder', { uid: reminder.uid }))}>{common.close}</Button>
      {/snippet}
    </Notice>
  </div>
{/each}

<style>
  div {
    width: 100%;
    min-width: 280px;
    border-radius: 10px;
    box-shadow: var(--shadow-large);
  }
</style>
