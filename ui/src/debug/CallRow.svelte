<script lang="ts">
  import { call } from '../bridge';
  import { nameOf } from '../cards/describe';
  import { Avatar, Button, common, FailureNotice, locale, Query } from '../kit';
  import { copy } from '../markdown/render';
  import type { ModelCall } from '../protocol';
  import { app } from '../state/app.svelte';
  import { t } from './strings';

  let { entry }: { entry: ModelCall } = $props();
  const LONGEST_SHOWN = 60_000;
  let open = $state(false);
  const { id, usage, usd } = $derived(entry);
  const detail = new Query(() => (open ? call('model_call', { call: id }) : undefined));
  const count = (tokens: number) => tokens.toLocaleString('en');
</script>

{#snippet json(title: string, value: unknown)}
  {const text = $derived(JSON.stringify(value, null, 2))}
  <div class="row">
    <p class="eyebrow grow">{title}</p>
    <Button kind="quiet" small onclick={() => copy(text)}>{common.copy}</Button>
  </div>
  {#if text.length > LONGEST_SHOWN}<p class="muted small">{t.clipped}</p>{/if}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
  <pre class="listing" role="group" aria-label={title} tabindex="0">{text.slice(-LONGEST_SHOWN)}</pre>
{/snippet}

<button class="small numeric" aria-expanded={open} onclick={() => (open = !open)}>
  <span class="face"><Avatar member={app.member(entry.who)} size={26} /></span>
  <span class="clip"><b>{nameOf(entry.who)}</b> <span class="muted">{entry.model}</span></span>
  <span class="end">{usd === null ? common.costUnknown : `$${usd.toFixed(usd > 0 && usd < 0.0001 ? 6 : 4)}`}</span>
  <span class="muted clip">
    {usage ? t.tokens(count(usage.input), count(usage.cache_read), count(usage.output)) : t.noUsage}
  </span>
  <span class="end muted">
    {(entry.duration_ms / 1000).toFixed(1)} s · {new Date(entry.at).toLocaleTimeString(locale(), { hourCycle: 'h23' })}
  </span>
  {#if entry.error}<span class="error">{entry.error}</span>{/if}
</button>
{#if open}
  <div class="detail">
    <FailureNotice failure={detail.failure} />
    {#if detail.value}
      {@render json(t.request, detail.value.request)}
      {@render json(t.reply, detail.value.reply)}
    {/if}
  </div>
{/if}

<style>
  button {
    display: grid;
    grid-template-columns: 26px minmax(0, 1fr) auto;
    gap: 0 10px;
    width: 100%;
    padding: 8px 0;
  }
  .face {
    grid-row: 1 / 3;
    padding-top: 5px;
  }
  b {
    font-weight: 600;
  }
  .end {
    text-align: right;
  }
  .error {
    grid-column: 2 / 4;
    color: var(--danger);
    overflow-wrap: anywhere;
  }
  .detail {
    padding-bottom: 12px;
  }
</style>
