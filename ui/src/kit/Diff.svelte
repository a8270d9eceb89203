<script lang="ts">
  import { visible } from './format';
  import LongList from './LongList.svelte';
  import { common } from './strings';

  let { diff }: { diff: string } = $props();
  const lines = $derived(
    diff
      .replace(/^(--- .*\n\+\+\+ .*\n)?(@@ .*\n)?/, '')
      .replace(/^@@ .*/gm, '⋯')
      .trimEnd()
      .split(/\r?\n/),
  );
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '⋯': 'muted' };
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<div class="listing" role="group" aria-label={common.differences} tabindex="0">
  <LongList items={lines} first={200}>
    {#snippet item(line)}
      {const [, sign = '', text = ''] = $derived(/^([-+ ⋯]?)(.*)/s.exec(line) ?? [])}
      <div class={['line', kinds[sign]]}><span class="muted">{sign}</span>{visible(text)}</div>
    {/snippet}
  </LongList>
</div>

<style>
  .listing {
    padding: 6px 0;
    white-space: normal;
  }
  .line {
    padding: 0 12px 0 28px;
    white-space: pre-wrap;
  }
  /* Apart from the text, or a removed 10 would read as minus ten. */
  span {
    display: inline-block;
    width: 20px;
    margin-left: -20px;
  }
  .added {
    background: var(--accent-soft);
  }
  .removed {
    background: var(--danger-soft);
  }
</style>
