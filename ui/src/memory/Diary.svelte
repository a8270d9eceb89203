<script lang="ts">
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import NotebookPen from '@lucide/svelte/icons/notebook-pen';
  import Trash from '@lucide/svelte/icons/trash';
  import { call } from '../bridge';
  import { attempt, Button, common, confirm, Empty, FailureNotice, locale, Query, Section } from '../kit';
  import { chat } from '../state/chat.svelte';
  import { t } from './strings';

  const diary = new Query(() => call('diary'), 'diary');
  const notes = $derived(diary.value ?? []);
  const dayOf = ({ at }: { at: number }) => new Date(at).toLocaleDateString(locale(), { dateStyle: 'full' });
  const days = $derived([...new Set(notes.map(dayOf))]);

  async function clear() {
    if (await confirm({ title: t.clearQuestion, text: t.clearWarning, action: common.delete })) {
      await attempt(call('clear_diary'));
    }
  }
</script>

<FailureNotice failure={diary.failure} onretry={diary.reload} />
{#if notes.length}
  <div class="row">
    <p class="grow muted small">{t.diaryHint}</p>
    <Button small onclick={clear}>{t.clear}</Button>
  </div>
  {#each days as day (day)}
    <Section title={day}>
      {#each notes.filter((note) => dayOf(note) === day) as { note, text, conversation, second_hand } (note)}
        <div class="row note">
          <div class="grow">
            <p>{text}</p>
            {#if second_hand}<span class="muted small">{t.secondHand}</span>{/if}
          </div>
          <Button kind="quiet" small icon={MessageSquare} label={t.openChat} onclick={() => chat.open(conversation)} />
          <Button
            kind="quiet"
            small
            icon={Trash}
            label={common.remove}
            onclick={() => attempt(call('clear_diary', { note }))}
          />
        </div>
      {/each}
    </Section>
  {/each}
{:else if diary.value}
  <div class="box"><Empty icon={NotebookPen} title={t.noNotes}>{t.diaryHint}</Empty></div>
{/if}

<style>
  .note {
    gap: 2px;
  }
  .note p {
    font: 17px/1.4 var(--serif);
    overflow-wrap: anywhere;
  }
</style>
