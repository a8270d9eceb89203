<!-- Says what happened and what to do next. Shows nothing when there is no failure. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Failure, FailureCode } from '../protocol';
  import { app } from '../state/app.svelte';
  import { navigation } from '../state/navigation.svelte';
  import Button from './Button.svelte';
  import Notice from './Notice.svelte';
  import { common, failureAdvice, failureTitles } from './strings';

  type Props = {
    failure: Failure | null | undefined;
    onretry?: () => unknown;
    fromModel?: boolean;
    children?: Snippet;
  };
  let { failure, onretry, fromModel = true, children }: Props = $props();

  const ABOUT_THE_MODEL: FailureCode[] = ['no_model', 'bad_key', 'out_of_credit', 'provider', 'context_overflow'];
</script>

{#if failure}
  {const advice = $derived(failureAdvice[failure.code])}
  <Notice tone="danger" title={failureTitles[failure.code]}>
    {#if advice}<p>{advice}</p>{/if}
    <p class={{ 'muted small': advice }}>{failure.message}</p>
    {#snippet actions()}
      {#if onretry}<Button small onclick={onretry}>{common.retry}</Button>{/if}
      {#if fromModel && ABOUT_THE_MODEL.includes(failure.code) && app.hasModel && navigation.page !== 'settings'}
        <Button small onclick={() => navigation.go('settings', 'models')}>{common.modelSettings}</Button>
      {/if}
      {@render children?.()}
    {/snippet}
  </Notice>
{/if}
