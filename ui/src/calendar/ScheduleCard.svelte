<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash';
  import { call } from '../bridge';
  import { nameOf } from '../cards/describe';
  import { attempt, Avatar, Badge, Button, common, confirm, format, type Tone } from '../kit';
  import type { Schedule, ScheduleState } from '../protocol';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { timingWords } from './repeat';
  import { scheduleStates, t } from './strings';
  import { localZone } from './time';

  let { item }: { item: Schedule } = $props();
  const { schedule, terms, state: status, next_at } = $derived(item);
  const TONES: Partial<Record<ScheduleState, Tone>> = { active: 'good', failing: 'danger', missed: 'attention' };
  const access = $derived(terms.read_only ? t.readsOnly : t.changes(terms.folders.map(format.fileName).join(', ')));

  async function remove() {
    if (await confirm({ title: t.deleteSchedule, text: terms.task, action: common.delete })) {
      await attempt(call('delete_schedule', { schedule }));
    }
  }
</script>

<article class="box row">
  <Avatar member={app.member(terms.role)} size={36} />
  <div class="grow">
    <div class="row head">
      <h2 class="grow">{terms.task}</h2>
      {#if item.running}<Badge>{t.underWay}</Badge>{/if}
      <Badge tone={TONES[status]}>{scheduleStates[status]}</Badge>
    </div>
    <p>{timingWords(terms.timing, localZone())}</p>
    <p class="muted small">{[nameOf(terms.role), access, t.upTo(format.money(terms.usd))].join(' · ')}</p>
    <div class="row wrap foot">
      <span class="grow muted small">{next_at ? t.nextRun(format.dateTime(next_at)) : ''}</span>
      {#if item.runs}<Button small onclick={() => chat.open(item.conversation)}>{t.results}</Button>{/if}
      <Button small onclick={() => attempt(call('run_schedule', { schedule }))}>{t.runNow}</Button>
      {#if status !== 'finished' && status !== 'missed'}
        <Button small onclick={() => attempt(call('pause_schedule', { schedule, paused: status === 'active' }))}>
          {status === 'active' ? t.pause : t.resume}
        </Button>
      {/if}
      <Button kind="quiet" small icon={Trash} label={common.delete} onclick={remove} />
    </div>
  </div>
</article>

<style>
  article {
    gap: 14px;
    padding: 14px 16px;
    overflow-wrap: anywhere;
  }
  article,
  .head {
    align-items: start;
  }
  h2 {
    font-size: 14px;
    font-weight: 600;
  }
  .foot {
    margin-top: 6px;
  }
</style>
