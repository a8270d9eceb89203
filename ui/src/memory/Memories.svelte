<script lang="ts">
  import Brain from '@lucide/svelte/icons/brain';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Plus from '@lucide/svelte/icons/plus';
  import Trash from '@lucide/svelte/icons/trash';
  import { call } from '../bridge';
  import { attempt, Button, common, confirm, Empty, FailureNotice, format, LongList, Query, Section } from '../kit';
  import type { Memory } from '../protocol';
  import { chat } from '../state/chat.svelte';
  import MemoryDialog from './MemoryDialog.svelte';
  import { t } from './strings';

  const memories = new Query(() => call('memories'), 'memory');
  let filter = $state('');
  let editing = $state.raw<Partial<Memory>>();
  const wanted = $derived(filter.trim().toLowerCase());
  const shown = $derived((memories.value ?? []).filter(({ text }) => text.toLowerCase().includes(wanted)));

  async function forget({ memory, text }: Memory) {
    if (await confirm({ title: t.forget, text, action: common.delete }))
      await attempt(call('delete_memory', { memory }));
  }
</script>

{#snippet item(entry: Memory)}
  {const { source } = $derived(entry)}
  <div class="row entry">
    <div class="grow">
      <p>{entry.text}</p>
      <div class="row muted small">
        <span class="when">{format.dateTime(entry.at)}</span>
        {#if source}
          <button class="clip" onclick={() => chat.open(source.conversation, source.line)}>
            {t.youSaid(source.said)}
          </button>
        {/if}
      </div>
    </div>
    <Button kind="quiet" small icon={Pencil} label={common.edit} onclick={() => (editing = entry)} />
    <Button kind="quiet" small icon={Trash} label={common.delete} onclick={() => forget(entry)} />
  </div>
{/snippet}

<FailureNotice failure={memories.failure} onretry={memories.reload} />
{#if memories.value}
  {const profile = $derived(shown.filter((entry) => entry.profile))}
  {const others = $derived(shown.filter((entry) => !entry.profile))}
  <div class="row">
    <input class="input grow" type="search" aria-label={t.filter} placeholder={t.filter} bind:value={filter} />
    <Button icon={Plus} onclick={() => (editing = {})}>{t.add}</Button>
  </div>
  <Section title={t.profile} hint={t.profileHint}>
    <LongList items={profile} {item} />
    {#if !profile.length}<p class="muted">{wanted ? t.noMatch : t.noProfile}</p>{/if}
  </Section>
  <Section title={t.preferences} hint={t.preferencesHint}>
    {#if others.length}
      <LongList items={others} {item} />
    {:else if wanted}
      <p class="muted">{t.noMatch}</p>
    {:else}
      <Empty icon={Brain} title={t.noMemories}>{t.noMemoriesHint}</Empty>
    {/if}
  </Section>
{/if}
{#if editing}<MemoryDialog entry={editing} onclose={() => (editing = undefined)} />{/if}

<style>
  .entry {
    gap: 2px;
    overflow-wrap: anywhere;
  }
  .when {
    flex: none;
  }
  button {
    color: var(--accent);
  }
  button:hover {
    text-decoration: underline;
  }
</style>
