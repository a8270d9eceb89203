<script lang="ts">
  import { call } from '../bridge';
  import { attempt, Button, common, FailureNotice } from '../kit';
  import type { Line } from '../protocol';

  let { line, latest }: { line: Line; latest: boolean } = $props();
  const { conversation, failure } = $derived(line);
  const overBudget = $derived(failure?.code === 'budget');
  const retry = () => attempt(call('retry_reply', { conversation }));
</script>

<FailureNotice {failure} onretry={latest && !overBudget ? retry : undefined}>
  {#if latest && overBudget}
    <Button small onclick={() => attempt(call('extend_today', { conversation }))}>{common.extendToday}</Button>
  {/if}
</FailureNotice>
