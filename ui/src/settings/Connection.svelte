<!-- One outside connection: how it stands and, once it is set up, the buttons that edit, remove and pause it. -->
<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash';
  import type { Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';
  import { Badge, Button, common, confirm, FailureNotice, type Job, Switch, type Tone } from '../kit';

  type Controls = {
    edit: { label: string; run: () => void };
    remove: { label: string; warning: string; run: () => Promise<unknown> };
    turn: { label: string; on: boolean; run: (on: boolean) => Promise<unknown> };
  };
  type Props = HTMLAttributes<HTMLDivElement> & {
    name: string;
    badge?: { words: string; tone?: Tone };
    job: Job;
    controls?: Controls;
    summary: Snippet;
    nextStep: Snippet;
  };
  let { name, badge, job, controls, summary, nextStep, children, ...rest }: Props = $props();

  async function askAndRemove({ label, warning, run }: Controls['remove']) {
    if (await confirm({ title: label, text: warning, action: common.remove })) await job.run(run);
  }
</script>

<div class="stack" {...rest}>
  <div class="row">
    <div class="grow">
      <div class="row wrap">
        <strong>{name}</strong>
        {#if badge}<Badge tone={badge.tone}>{badge.words}</Badge>{/if}
      </div>
      {@render summary()}
    </div>
    {@render nextStep()}
    {#if controls}
      {const { edit, remove, turn } = $derived(controls)}
      <Button small kind="quiet" icon={Pencil} label={edit.label} onclick={edit.run} />
      <Button small kind="quiet" icon={Trash} label={remove.label} onclick={() => askAndRemove(remove)} />
      <Switch label={turn.label} checked={turn.on} onchange={(on) => job.run(() => turn.run(on))} />
    {/if}
  </div>
  {@render children?.()}
  <FailureNotice failure={job.failure} />
</div>

<style>
  .stack {
    gap: 8px;
  }
  strong {
    font-weight: 580;
    overflow-wrap: anywhere;
  }
</style>
