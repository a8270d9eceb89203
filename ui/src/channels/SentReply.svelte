<script lang="ts">
  import { call, openLink } from '../bridge';
  import { attempt, Button, format } from '../kit';
  import type { Delivery } from '../protocol';
  import { deliveryNames, t } from './strings';

  let { reply }: { reply: Delivery } = $props();
  const { line, state: condition, receipts, problem } = $derived(reply);
</script>

<div class="reply" data-delivery={condition}>
  <p class="clip" title={reply.text}>{reply.text}</p>
  <div class="row wrap muted small">
    <span class={{ failed: condition === 'failed' }}>{deliveryNames[condition]} · {format.dateTime(reply.at)}</span>
    {#each receipts as receipt, index (index)}
      {#if receipt.startsWith('http')}
        <button onclick={() => attempt(openLink(receipt))}>{t.receipt(index + 1, receipts.length)}</button>
      {:else}
        <span>{t.receipt(index + 1, receipts.length)} {receipt}</span>
      {/if}
    {/each}
    {#if problem}<span>{problem}</span>{/if}
    {#if condition === 'failed' || condition === 'withheld'}
      <Button small onclick={() => attempt(call('resend_reply', { line }))}>{t.resend}</Button>
    {/if}
  </div>
</div>

<style>
  .reply {
    padding-left: 12px;
    border-left: 2px solid var(--line);
  }
  .failed {
    color: var(--danger);
  }
  button {
    min-height: 24px;
    color: var(--accent);
    text-decoration: underline;
  }
</style>
