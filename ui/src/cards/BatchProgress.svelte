<!-- How far a batch is. It shows on a collapsed card too. -->
<script lang="ts">
  import { call } from '../bridge';
  import { common, format, plural, Progress, Query, strings } from '../kit';
  import type { Card } from '../protocol';

  let { card }: { card: Card } = $props();

  const t = strings({
    label: ['Items finished', '已完成的项目'],
    done: [
      (done: string, total: string) => `${done} of ${total} done`,
      (done: string, total: string) => `已完成 ${done} / ${total}`,
    ],
    left: [(time: string) => `about ${time} left`, (time: string) => `约剩 ${time}`],
    spent: [
      (spent: string, most: string) => `${spent} of ${most}`,
      (spent: string, most: string) => `已用 ${spent}，上限 ${most}`,
    ],
    failed: [(n: number) => `${plural(n, 'item')} failed`, (n: number) => `${n} 项失败`],
    more: [(n: number) => `and ${n} more`, (n: number) => `还有 ${n} 项`],
  });

  // A card changes with every model call, and its progress only when one of these does.
  const stage = $derived(`${card.status} ${card.step?.subject}`);
  const ticket = $derived(card.ticket);
  const progress = new Query(() => (stage ? call('batch', { ticket }) : Promise.resolve(null)));
</script>

{#if progress.value}
  {const { total, done, failed, failures, seconds_left, budget_usd, budget_tokens } = $derived(progress.value)}
  <div class="stack">
    <Progress label={t.label} done={done + failed} {total} />
    <p class="row wrap small numeric">
      <span class="grow">
        {t.done(done.toLocaleString(), total.toLocaleString())}
        {#if card.status === 'working' && seconds_left}
          <span class="muted">· {t.left(format.duration(seconds_left * 1000))}</span>
        {/if}
      </span>
      <span class="muted">
        {card.spend.unpriced > 0
          ? t.spent(format.compact(card.spend.tokens), common.tokens(format.compact(budget_tokens)))
          : t.spent(format.money(card.spend.usd), format.money(budget_usd))}
      </span>
    </p>
    {#if failed > 0}
      <details class="small" open={card.status === 'failed' && failed <= 5}>
        <summary>{t.failed(failed)}</summary>
        <ul>
          {#each failures as { name, why }, position (position)}
            <li><b>{format.visible(name)}</b> <span class="muted">{why}</span></li>
          {/each}
          {#if failed > failures.length}<li class="muted">{t.more(failed - failures.length)}</li>{/if}
        </ul>
      </details>
    {/if}
  </div>
{/if}

<style>
  summary {
    color: var(--danger);
  }
  ul {
    margin-top: 6px;
    overflow-wrap: anywhere;
  }
  li + li {
    margin-top: 4px;
  }
</style>
