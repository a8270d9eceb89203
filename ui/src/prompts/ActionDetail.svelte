<script lang="ts">
  import { repeatWords } from '../calendar/repeat';
  import ChangeList from '../cards/ChangeList.svelte';
  import { nameOf } from '../cards/describe';
  import { Diff, format } from '../kit';
  import { proposalTitle } from '../memory/describe';
  import type { Action } from '../protocol';
  import { t } from './strings';

  let { action, conversation }: { action: Action; conversation: string } = $props();
</script>

{#snippet exactly(text: string)}<pre class="listing">{format.visible(text)}</pre>{/snippet}

{#if action.kind === 'change'}
  <ChangeList changes={action.changes} {conversation} unfolded />
{:else if action.kind === 'new_files'}
  {@render exactly(action.paths.join('\n'))}
{:else if action.kind === 'command'}
  {#if action.network}<p class="small">{t.network}</p>{/if}
  {@render exactly(action.command)}
{:else if action.kind === 'tool'}
  <p class="small"><b>{format.visible(action.server)}</b> · {format.visible(action.tool)}</p>
  {@render exactly(action.arguments)}
{:else if action.kind === 'fetch'}
  <p class="small">{t.fetchWhy}</p>
  {@render exactly(action.url)}
{:else if action.kind === 'proposal'}
  <p class="small"><b>{proposalTitle(action.of, action.name)}</b></p>
  <Diff diff={action.diff} />
{:else if action.kind === 'batch'}
  {const { task, count, examples, changes_in, tokens, usd, budget_tokens, budget_usd } = $derived(action.estimate)}
  {@render exactly(task)}
  <ul class="small">
    <li>{t.batchItems(count, format.visible(examples.join(', ') + (count > examples.length ? '…' : '')))}</li>
    <li>
      {usd === null
        ? t.batchTokens(format.compact(tokens), format.compact(budget_tokens))
        : t.batchCost(format.money(usd), format.money(budget_usd))}
    </li>
    {#if changes_in.length}<li>{t.mayChange(format.visible(changes_in.join(', ')))}</li>{/if}
  </ul>
{:else if action.kind === 'schedule'}
  {const { task, role, timing, folders, read_only, usd, tokens } = $derived(action.terms)}
  {@render exactly(task)}
  <ul class="small">
    <li>{t.runsAt(action.next.map(format.dateTime))}</li>
    {#if timing.repeat}<li>{repeatWords(timing)}</li>{/if}
    {#if folders.length}<li>{(read_only ? t.mayRead : t.mayChange)(format.visible(folders.join(', ')))}</li>{/if}
    <li>{t.eachRun(nameOf(role), format.money(usd), format.compact(tokens))}</li>
  </ul>
{:else}
  {@render exactly(action.path)}
{/if}
