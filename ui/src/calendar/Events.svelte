<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Plus from '@lucide/svelte/icons/plus';
  import { call, pickFile, pickSavePath, watchDrops } from '../bridge';
  import { attempt, Button, common, FailureNotice, LongList, Notice, Query, toast } from '../kit';
  import type { CalendarImport } from '../protocol';
  import DayList from './DayList.svelte';
  import { byDay, type Item } from './days';
  import EventDialog from './EventDialog.svelte';
  import Month from './Month.svelte';
  import { t } from './strings';
  import { addDays, addMonths, dayName, dayOf, midnightOf, weeksAround } from './time';

  let day = $state(dayOf(Date.now()));
  let editing = $state.raw<Item | 'new'>();
  let imported = $state.raw<CalendarImport>();
  const month = $derived(addMonths(day, 0));
  const weeks = $derived(weeksAround(month));
  const agenda = new Query(
    () => call('agenda', { from: midnightOf(addDays(month, -7)), to: midnightOf(addDays(month, 38)) }),
    'calendar',
  );
  const items = $derived(agenda.value && byDay(agenda.value, weeks.flat()));

  async function importFile(path: string | null | undefined) {
    if (path) imported = await attempt(call('import_calendar', { path }));
  }

  async function exportFile() {
    const path = await pickSavePath('calendar.ics', ['ics']);
    const count = path && (await attempt(call('export_calendar', { path })));
    if (count) toast(t.exported(count));
  }

  $effect(() =>
    watchDrops(
      () => {},
      async (paths) => {
        for (const path of paths) await importFile(path);
      },
    ),
  );
</script>

<div class="stack">
  <div class="row wrap">
    <h2 class="display grow" aria-live="polite">{dayName(month, { year: 'numeric', month: 'long' })}</h2>
    <Button kind="quiet" small icon={ChevronLeft} label={t.previous} onclick={() => (day = addMonths(day, -1))} />
    <Button kind="quiet" small onclick={() => (day = dayOf(Date.now()))}>{t.today}</Button>
    <Button kind="quiet" small icon={ChevronRight} label={t.next} onclick={() => (day = addMonths(day, 1))} />
    <div class="row">
      <Button small onclick={async () => importFile(await pickFile(['ics']))}>{t.import}</Button>
      <Button small onclick={exportFile}>{t.export}</Button>
      <Button small kind="primary" icon={Plus} onclick={() => (editing = 'new')}>{t.newEvent}</Button>
    </div>
  </div>
  <FailureNotice failure={agenda.failure} onretry={agenda.reload} />
  {#if imported}
    <div role="status">
      <Notice tone={imported.skipped.length ? 'attention' : 'good'} title={t.imported(imported.events)}>
        {#if imported.skipped.length}<p>{t.leftOut}</p>{/if}
        <LongList items={imported.skipped} first={5}>
          {#snippet item(reason)}<p class="small">{reason}</p>{/snippet}
        </LongList>
        {#snippet actions()}<Button small onclick={() => (imported = undefined)}>{common.close}</Button>{/snippet}
      </Notice>
    </div>
  {/if}
  <div class="panes">
    <Month {weeks} {items} bind:day onadd={() => (editing = 'new')} />
    <DayList {day} items={items?.get(day)} onopen={(item) => (editing = item)} />
  </div>
</div>
{#if editing}
  <EventDialog {day} item={editing === 'new' ? undefined : editing} onclose={() => (editing = undefined)} />
{/if}

<style>
  .stack {
    container-type: inline-size;
  }
  h2 {
    font-size: 22px;
    white-space: nowrap;
    flex-basis: auto;
  }
  .panes {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 20px;
    align-items: start;
  }
  @container (min-width: 820px) {
    .panes {
      grid-template-columns: minmax(0, 1fr) 230px;
    }
  }
</style>
