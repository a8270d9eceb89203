<!-- The month's grid. It is one stop for the Tab key; the arrow keys move between days. -->
<script lang="ts">
  import { tick } from 'svelte';
  import type { Item } from './days';
  import { t } from './strings';
  import { addDays, dayName, dayOf, isDay } from './time';

  type Props = { weeks: string[][]; items: Map<string, Item[]> | undefined; day: string; onadd: () => void };
  let { weeks, items, day = $bindable(), onadd }: Props = $props();

  const LINES = 3;
  const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };
  const today = dayOf(Date.now());
  let table: HTMLElement;

  async function onkeydown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    day = addDays(day, step);
    await tick();
    table.querySelector<HTMLElement>('[aria-pressed="true"]')?.focus();
  }
</script>

<div class="box">
  <table bind:this={table}>
    <thead>
      <tr>
        {#each weeks[0] ?? [] as date (date)}<th class="eyebrow" scope="col">
            {dayName(date, { weekday: 'short' })}
          </th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each weeks as week (week[0])}
        <tr>
          {#each week as date (date)}
            {const on = $derived(items?.get(date) ?? [])}
            {const shown = $derived(on.length > LINES ? on.slice(0, LINES - 1) : on)}
            <td class={{ outside: date.slice(0, 7) !== day.slice(0, 7) }}>
              <button
                tabindex={date === day ? 0 : -1}
                aria-pressed={date === day}
                aria-current={date === today ? 'date' : undefined}
                onclick={() => (day = date)}
                ondblclick={onadd}
                {onkeydown}
              >
                <span class="screen-reader">{dayName(date, { month: 'long' })}</span>
                <span class="number numeric">{Number(date.slice(8))}</span>
                {#each shown as { uid, start, event } (uid + start)}
                  <span class={['line clip', isDay(start) ? 'whole' : 'timed']}>{event.title || t.untitled}</span>
                {/each}
                {#if shown.length < on.length}<span class="line clip muted">
                    {t.more(on.length - shown.length)}
                  </span>{/if}
              </button>
            </td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .box {
    overflow: hidden;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th {
    padding: 7px 9px;
    text-align: left;
  }
  td {
    padding: 0;
    border-top: 1px solid var(--line);
  }
  td + td {
    border-left: 1px solid var(--line);
  }
  .outside {
    background: var(--sunken);
    color: var(--muted);
  }
  button {
    position: relative;
    display: flex;
    flex-direction: column;
    gap: 1px;
    align-items: stretch;
    width: 100%;
    height: 80px;
    padding: 3px 4px;
    outline-offset: -2px;
  }
  button:hover {
    background: var(--hover);
  }
  button[aria-pressed='true'] {
    background: var(--accent-soft);
  }
  .number {
    width: 22px;
    border-radius: 11px;
    font-size: 12.5px;
    line-height: 22px;
    text-align: center;
  }
  [aria-current] .number {
    background: var(--accent);
    color: var(--on-accent);
    font-weight: 600;
  }
  .line {
    padding: 0 4px;
    border-radius: 4px;
    font-size: 11.5px;
    line-height: 17px;
  }
  .whole {
    background: var(--brass-soft);
    color: var(--brass);
  }
  .timed::before {
    content: '';
    display: inline-block;
    width: 5px;
    height: 5px;
    margin: 0 4px 1px 0;
    border-radius: 50%;
    background: var(--accent);
  }
  @media (max-height: 620px) {
    button {
      height: 100%;
    }
    td {
      height: 46px;
    }
  }
</style>
