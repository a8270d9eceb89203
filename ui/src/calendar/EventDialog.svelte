<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../bridge';
  import { Button, common, confirm, Field, FormDialog, Job, Select, Switch, Tabs } from '../kit';
  import type { CalendarEvent } from '../protocol';
  import type { Item } from './days';
  import { minutesOf, reminderOptions, type Span, spanOf, startOf, usualReminders } from './form';
  import { repeats } from './repeat';
  import RepeatFields from './RepeatFields.svelte';
  import { t } from './strings';
  import { localZone } from './time';

  let { day, item, onclose }: { day: string; item: Item | undefined; onclose: () => void } = $props();

  const opened = untrack(() => item);
  const timing = { start: untrack(() => `${day}T09:00:00`), zone: localZone(), repeat: null, also: [], except: [] };
  const original: CalendarEvent = opened?.event ?? {
    uid: '',
    title: '',
    place: '',
    notes: '',
    timing,
    minutes: 60,
    reminders: [10],
  };
  const isSeries = repeats(original.timing);
  const zones = [...new Set([...Intl.supportedValuesOf('timeZone'), localZone(), original.timing.zone ?? 'UTC'])];
  const job = new Job();

  let event = $state(structuredClone(original));
  let onlyThis = $state(isSeries);
  let span = $state(spanOf(opened?.start ?? timing.start, original.minutes, original.timing.zone));
  const minutes = $derived(minutesOf(span, event.timing.zone));
  const isReady = $derived(minutes >= 0 && (event.uid !== '' || event.title.trim() !== ''));

  function setScope(scope: 'one' | 'all') {
    onlyThis = scope === 'one';
    const start = onlyThis && opened ? opened.start : original.timing.start;
    span = spanOf(start, original.minutes, original.timing.zone);
  }

  /** The end moves with the start. */
  function moveStart(change: Partial<Span>) {
    const moved = { ...span, ...change };
    const keepsLength = minutes >= 0 && !Number.isNaN(minutesOf(moved, event.timing.zone));
    span = keepsLength ? spanOf(startOf(moved), minutes, event.timing.zone) : moved;
  }

  function setAllDay(allDay: boolean) {
    span.allDay = allDay;
    event.timing.zone ??= localZone();
    event.reminders = usualReminders(allDay).slice(0, Math.min(event.reminders.length, 1));
  }

  async function store() {
    const edited = { ...event, minutes, timing: { ...event.timing, start: startOf(span) } };
    if (!onlyThis || !opened) return call('save_event', { event: edited });
    // The copy comes first, so that a failure in between loses nothing.
    const alone = { ...edited.timing, repeat: null, also: [], except: [] };
    await call('save_event', { event: { ...edited, uid: '', timing: alone } });
    await call('delete_event', { uid: opened.uid, start: opened.start });
  }

  async function save() {
    if (await job.run(store)) onclose();
  }

  async function remove() {
    const title = isSeries && !onlyThis ? t.deleteAll : t.deleteOne;
    if (!(await confirm({ title, text: original.title, action: common.delete }))) return;
    const start = onlyThis ? opened?.start : undefined;
    if (await job.run(() => call('delete_event', { uid: original.uid, start }))) onclose();
  }
</script>

<FormDialog title={opened ? t.editEvent : t.newEvent} ready={isReady} {job} onsubmit={save} {onclose}>
  {#if isSeries}
    <Tabs
      label={t.appliesTo}
      value={onlyThis ? 'one' : 'all'}
      options={[
        ['one', t.thisOne],
        ['all', t.allOfThem],
      ]}
      onchange={setScope}
    />
  {/if}
  <Field label={t.name}><input class="input" bind:value={event.title} /></Field>
  <div class="row">
    <Switch label={t.allDay} checked={span.allDay} onchange={setAllDay} />
    <span aria-hidden="true">{t.allDay}</span>
  </div>
  <div class="pairs">
    <Field label={t.startDate}>
      <input class="input" type="date" bind:value={() => span.startDate, (startDate) => moveStart({ startDate })} />
    </Field>
    {#if !span.allDay}
      <Field label={t.startTime}>
        <input class="input" type="time" bind:value={() => span.startTime, (startTime) => moveStart({ startTime })} />
      </Field>
    {/if}
    <Field label={t.endDate}><input class="input" type="date" bind:value={span.endDate} /></Field>
    {#if !span.allDay}
      <Field label={t.endTime}><input class="input" type="time" bind:value={span.endTime} /></Field>
      <Field label={t.zone}>
        <Select
          value={event.timing.zone ?? ''}
          options={[['', t.anyZone], ...zones.map((zone) => [zone, zone.replaceAll('_', ' ')] as const)]}
          onchange={(zone) => (event.timing.zone = zone || null)}
        />
      </Field>
    {/if}
    <Field label={t.reminder}>
      <Select
        value={JSON.stringify(event.reminders)}
        options={reminderOptions(event, span.allDay)}
        onchange={(list) => (event.reminders = JSON.parse(list) as number[])}
      />
    </Field>
    {#if !onlyThis}
      <RepeatFields timing={event.timing} onchange={(repeat) => (event.timing.repeat = repeat)} />
    {/if}
  </div>
  <Field label={t.place}><input class="input" bind:value={event.place} /></Field>
  <Field label={t.notes}><textarea class="input" rows="2" bind:value={event.notes}></textarea></Field>
  {#if minutes < 0}<p class="problem small" role="alert">{t.endsTooEarly}</p>{/if}
  {#snippet aside()}
    {#if opened}<Button kind="danger" onclick={remove}>{common.delete}</Button>{/if}
  {/snippet}
</FormDialog>

<style>
  .problem {
    color: var(--danger);
  }
</style>
