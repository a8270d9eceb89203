<script lang="ts">
  import Lightbulb from '@lucide/svelte/icons/lightbulb';
  import { call } from '../bridge';
  import { attempt, Badge, Button, Diff, Empty, FailureNotice, format, Query, type Tone } from '../kit';
  import type { ProposalState } from '../protocol';
  import { proposalTitle } from './describe';
  import { states, t } from './strings';

  const proposals = new Query(() => call('proposals'), 'proposals');
  const TONES: Record<ProposalState, Tone> = {
    open: 'attention',
    applied: 'good',
    declined: 'neutral',
    reverted: 'neutral',
  };
</script>

<FailureNotice failure={proposals.failure} onretry={proposals.reload} />
{#if proposals.value}
  <div class="stack">
    {#each proposals.value as { proposal, kind, name, reason, diff, state, at } (proposal)}
      {const decide = (state: ProposalState) => attempt(call('decide_proposal', { proposal, state }))}
      <article class="box stack">
        <div class="row wrap">
          <div class="grow">
            <h2>{proposalTitle(kind, name)}</h2>
            <span class="muted small">{format.dateTime(at)}</span>
          </div>
          <Badge tone={TONES[state]}>{states[state]}</Badge>
          {#if state === 'open'}<Button small onclick={() => decide('declined')}>{t.decline}</Button>{/if}
          <Button
            small
            kind={state === 'open' ? 'primary' : 'normal'}
            onclick={() => decide(state === 'applied' ? 'reverted' : 'applied')}
          >
            {state === 'applied' ? t.revert : t.apply}
          </Button>
        </div>
        {#if reason}<p>{reason}</p>{/if}
        <details open={state === 'open'}>
          <summary class="muted small">{t.showChange}</summary>
          <div class="diff"><Diff {diff} /></div>
        </details>
      </article>
    {:else}
      <div class="box"><Empty icon={Lightbulb} title={t.noProposals}>{t.noProposalsHint}</Empty></div>
    {/each}
  </div>
{/if}

<style>
  article {
    gap: 8px;
    padding: 14px 16px;
    overflow-wrap: anywhere;
  }
  h2 {
    font-size: 14px;
    font-weight: 600;
  }
  .diff {
    margin-top: 8px;
  }
</style>
