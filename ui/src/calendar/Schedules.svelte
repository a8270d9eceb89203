<script lang="ts">
  import CalendarClock from '@lucide/svelte/icons/calendar-clock';
  import Plus from '@lucide/svelte/icons/plus';
  import { call } from '../bridge';
  import { Button, Empty, FailureNotice, Query } from '../kit';
  import ScheduleCard from './ScheduleCard.svelte';
  import ScheduleDialog from './ScheduleDialog.svelte';
  import { t } from './strings';

  const schedules = new Query(() => call('schedules'), 'schedules');
  let adding = $state(false);
</script>

<div class="stack">
  <div class="row">
    <p class="grow muted small">{t.schedulesHint}</p>
    <Button small kind="primary" icon={Plus} onclick={() => (adding = true)}>{t.newSchedule}</Button>
  </div>
  <FailureNotice failure={schedules.failure} onretry={schedules.reload} />
  {#if schedules.value}
    {#each schedules.value as item (item.schedule)}
      <ScheduleCard {item} />
    {:else}
      <div class="box"><Empty icon={CalendarClock} title={t.noSchedules}>{t.noSchedulesHint}</Empty></div>
    {/each}
  {/if}
</div>
{#if adding}<ScheduleDialog onclose={() => (adding = false)} />{/if}
