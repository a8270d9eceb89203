<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { Badge, LongList } from '../kit';
  import type { Step } from '../protocol';
  import { describeStep, toolName } from './describe';
  import { t } from './strings';

  let { steps }: { steps: Step[] } = $props();
  const FEW = 4;
  let unfolded = $state(false);
  const shown = $derived(unfolded ? steps : steps.slice(-FEW));
  const tally = $derived.by(() => {
    const counts: Record<string, number> = Object.create(null);
    for (const { tool } of steps) counts[toolName(tool)] = (counts[toolName(tool)] ?? 0) + 1;
    return Object.entries(counts).map(([name, count]) => `${name} ×${count}`);
  });
</script>

<section>
  {#if steps.length > FEW}
    <button class="row eyebrow" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
      <span class="clip">{[t.steps(steps.length), ...tally].join(' · ')}</span>
      <ChevronRight size={13} aria-hidden="true" />
    </button>
  {:else}
    <p class="eyebrow">{t.steps(steps.length)}</p>
  {/if}
  <LongList items={shown}>
    {#snippet item(step)}
      <div class="step row small">
        <span class="clip" title={step.subject}>{describeStep(step)}</span>
        {#if step.failed}<Badge tone="danger">{t.stepFailed}</Badge>{/if}
      </div>
    {/snippet}
  </LongList>
</section>

<style>
  button {
    gap: 3px;
    max-width: 100%;
    min-height: 24px;
  }
  [aria-expanded='true'] :global(svg) {
    rotate: 90deg;
  }
  .step {
    height: 23px;
  }
  .step::before {
    flex: none;
    width: 5px;
    height: 5px;
    border-radius: 50%;
    background: var(--line-strong);
    content: '';
  }
</style>
