<script lang="ts">
  import Bell from '@lucide/svelte/icons/bell';
  import { format, LongList } from '../kit';
  import type { Item } from './days';
  import { repeatWords } from './repeat';
  import { t } from './strings';
  import { clockTime, dayName, dayOf, isDay } from './time';

  let { day, items, onopen }: { day: string; items: Item[] | undefined; onopen: (item: Item) => void } = $props();

  function hours({ start, starts_at, ends_at }: Item): string {
    if (isDay(start)) return t.allDay;
    const time = (at: number) => (dayOf(at) === day ? clockTime(at) : format.dateTime(at));
    return starts_at === ends_at ? time(starts_at) : `${time(starts_at)} – ${time(ends_at)}`;
  }
</script>

<section class="stack">
  <h3>{dayName(day, { weekday: 'long', month: 'long', day: 'numeric' })}</h3>
  {#if items?.length}
    <LongList {items}>
      {#snippet item(entry)}
        {const { title, place, reminders, timing } = $derived(entry.event)}
        <button class="box" onclick={() => onopen(entry)}>
          <span class="row muted small numeric">
            <span class="grow">{hours(entry)}</span>
            {#if reminders.length}<Bell size={13} role="img" aria-label={t.hasReminder} />{/if}
          </span>
          <strong>{title || t.untitled}</strong>
          <span class="muted small">{[place, repeatWords(timing)].filter(Boolean).join(' · ')}</span>
        </button>
      {/snippet}
    </LongList>
  {:else if items}
    <p class="muted small">{t.nothingOn}</p>
  {/if}
</section>

<style>
  section {
    gap: 8px;
  }
  h3 {
    padding-top: 5px;
    font-size: 14px;
    font-weight: 600;
  }
  button {
    padding: 9px 12px;
    border-radius: 10px;
    overflow-wrap: anywhere;
  }
  button:hover {
    border-color: var(--line-strong);
  }
  strong {
    display: block;
    font-weight: 550;
  }
</style>
