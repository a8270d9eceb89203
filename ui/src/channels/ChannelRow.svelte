<script lang="ts">
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash-2';
  import { call } from '../bridge';
  import { Badge, Button, common, confirm, FailureNotice, Job, Notice, Switch } from '../kit';
  import type { Tone } from '../kit/types';
  import type { ChannelState, ChannelStatus } from '../protocol';
  import { app } from '../state/app.svelte';
  import { channelHints, channelNames, stateNames, t } from './strings';

  let { status, onedit }: { status: ChannelStatus; onedit: () => void } = $props();
  const TONES: Partial<Record<ChannelState['kind'], Tone>> = { listening: 'good', failing: 'danger' };

  const { channel, state: condition } = $derived(status);
  const name = $derived(channelNames[channel]);
  const { access } = $derived(app.settings.channels[channel]);
  const summary = $derived(
    [
      ...(condition.kind === 'listening' ? [t.as(condition.account)] : []),
      ...(channel === 'github' ? app.settings.channels.github.repositories : []),
    ].join(' · '),
  );
  const job = new Job();
  const turn = (on: boolean) => job.run(() => app.set(['channels', channel, 'access', 'paused'], !on));

  async function remove() {
    if (await confirm({ title: t.disconnect(name), text: t.disconnectText, action: common.remove })) {
      await job.run(() => call('remove_channel', { channel }));
    }
  }
</script>

<div class="stack" data-channel={channel} data-state={condition.kind}>
  <div class="row">
    <div class="grow">
      <div class="row wrap">
        <strong>{name}</strong>
        {#if condition.kind !== 'not_set_up'}<Badge tone={TONES[condition.kind]}>
            {stateNames[condition.kind]}
          </Badge>{/if}
      </div>
      <p class="muted small">{summary || channelHints[channel]}</p>
    </div>
    {#if condition.kind === 'not_set_up'}
      <Button onclick={onedit}>{t.connect(name)}</Button>
    {:else}
      <Button small kind="quiet" icon={Pencil} label={t.edit(name)} onclick={onedit} />
      <Button small kind="quiet" icon={Trash} label={t.disconnect(name)} onclick={remove} />
      <Switch label={t.listen(name)} checked={!access.paused} onchange={turn} />
    {/if}
  </div>
  {#if condition.kind === 'failing'}
    <Notice tone="danger"><p class="words">{condition.message}</p></Notice>
  {:else if condition.kind === 'listening' && !access.allow.length}
    <Notice tone="attention">{t.nobody}</Notice>
  {/if}
  <FailureNotice failure={job.failure} />
</div>

<style>
  .stack {
    gap: 8px;
  }
  strong {
    font-weight: 580;
  }
  .words {
    white-space: pre-wrap;
  }
</style>
