<script lang="ts" module>
  /** Kept here, so that it is still there after a look at a result. */
  let query = $state('');
</script>

<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import { call } from '../bridge';
  import { nameOf } from '../cards/describe';
  import { Empty, FailureNotice, format, Page, Query } from '../kit';
  import type { HistoryHit } from '../protocol';
  import { chat } from '../state/chat.svelte';
  import { t } from './strings';

  const MOST_HITS = 50;
  const hits = new Query(() => (query.trim() ? call('search_history', { query }) : Promise.resolve(null)));

  /** Half-typed pinyin is not a query. */
  function take(event: Event & { currentTarget: HTMLInputElement }) {
    if (!(event instanceof InputEvent && event.isComposing)) query = event.currentTarget.value;
  }

  function speaker({ who, ticket }: HistoryHit): string {
    if (ticket) return t.reportBy(nameOf(who === 'task' ? null : who));
    return who === 'person' ? t.you : nameOf(who);
  }
</script>

<Page title={t.title}>
  <div class="stack">
    <input
      class="input"
      type="search"
      maxlength="200"
      aria-label={t.field}
      placeholder={t.field}
      value={query}
      oninput={take}
      oncompositionend={take}
      {@attach (field) => (field.focus(), field.select())}
    />
    <FailureNotice failure={hits.failure} onretry={hits.reload} />
    <p class="muted small" role="status">
      {#if hits.value}{(hits.value.length === MOST_HITS ? t.newest : t.found)(hits.value.length)}{/if}
    </p>
    {#if hits.value?.length}
      <ul class="box">
        {#each hits.value as hit (hit.ticket ?? hit.line)}
          <li>
            <button onclick={() => chat.open(hit.conversation, hit.ticket ?? hit.line)}>
              <span class="row small">
                <strong>{speaker(hit)}</strong>
                <span class="muted clip grow">{hit.title}</span>
                <span class="muted">{format.dateTime(hit.at)}</span>
              </span>
              {#each hit.excerpt as piece, index (index)}{#if index % 2}<mark>{piece}</mark>{:else}{piece}{/if}{/each}
            </button>
          </li>
        {/each}
      </ul>
    {:else if hits.value}
      <Empty icon={Search} title={t.nothing}>{t.nothingHint}</Empty>
    {:else}
      <Empty icon={Search} title={t.start}>{t.startHint}</Empty>
    {/if}
  </div>
</Page>

<style>
  input {
    padding: 9px 12px;
    font-size: 15px;
  }
  ul {
    overflow: hidden;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  button {
    display: block;
    width: 100%;
    padding: 12px 16px;
    outline-offset: -3px;
    overflow-wrap: anywhere;
  }
  button:hover {
    background: var(--hover);
  }
  .row {
    margin-bottom: 3px;
    white-space: nowrap;
  }
  strong {
    font-weight: 600;
  }
  mark {
    border-radius: 3px;
    background: var(--brass-soft);
    color: var(--brass);
    font-weight: 600;
  }
</style>
