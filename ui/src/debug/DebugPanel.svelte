<script lang="ts">
  import Bug from '@lucide/svelte/icons/bug';
  import { call } from '../bridge';
  import Panel from '../frame/Panel.svelte';
  import { Button, common, Empty, FailureNotice, Query, Switch } from '../kit';
  import type { ModelCall } from '../protocol';
  import { chat } from '../state/chat.svelte';
  import { onEvent } from '../state/events';
  import CallRow from './CallRow.svelte';
  import { t } from './strings';

  const PAGE = 100;
  let onlyThisChat = $state(true);
  let pages = $state(1);
  const conversation = $derived(onlyThisChat ? chat.id : null);

  async function read(conversation: string | null, pages: number) {
    const calls: ModelCall[] = [];
    for (let page = 0; page < pages && calls.length === page * PAGE; page++) {
      calls.push(...(await call('model_calls', { conversation, before: calls.at(-1)?.id })));
    }
    return calls;
  }
  const calls = new Query(() => read(conversation, pages));

  // However many calls end together, the list is read twice a second at most.
  $effect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = onEvent('spend', () => (timer ??= setTimeout(() => ((timer = undefined), calls.reload()), 500)));
    return () => (stop(), clearTimeout(timer));
  });
</script>

<Panel title={t.title} width={440}>
  {#snippet actions()}
    {#if chat.id}
      <span class="muted small">{t.onlyThisChat}</span>
      <Switch label={t.onlyThisChat} checked={onlyThisChat} onchange={(on) => (onlyThisChat = on)} />
    {/if}
  {/snippet}
  <FailureNotice failure={calls.failure} onretry={calls.reload} />
  {#if calls.value?.length === 0}<Empty icon={Bug} title={t.none}>{t.noneHint}</Empty>{/if}
  <ul>
    {#each calls.value ?? [] as entry (entry.id)}<li><CallRow {entry} /></li>{/each}
  </ul>
  {#if calls.value?.length === pages * PAGE}<Button small onclick={() => pages++}>{common.showMore}</Button>{/if}
</Panel>

<style>
  li + li {
    border-top: 1px solid var(--line);
  }
</style>
