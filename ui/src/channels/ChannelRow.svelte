<script lang="ts">
  import { call } from '../bridge';
  import { Button, Job, Notice, type Tone } from '../kit';
  import type { ChannelState, ChannelStatus } from '../protocol';
  import Connection from '../settings/Connection.svelte';
  import { app } from '../state/app.svelte';
  import { channelHints, channelNames, stateNames, t } from './strings';

  let { status, onedit }: { status: ChannelStatus; onedit: () => void } = $props();
  const TONES: Partial<Record<ChannelState['kind'], Tone>> = { listening: 'good', failing: 'danger' };

  const { channel, state: condition } = $derived(status);
  const name = $derived(channelNames[channel]);
  const { access } = $derived(app.settings.channels[channel]);
  const whereAndWho = $derived(
    [
      ...(condition.kind === 'listening' ? [t.as(condition.account)] : []),
      ...(channel === 'github' ? app.settings.channels.github.repositories : []),
    ].join(' · '),
  );
  const isSetUp = $derived(condition.kind !== 'not_set_up');
  const job = new Job();
  const controls = $derived({
    edit: { label: t.edit(name), run: onedit },
    remove: { label: t.disconnect(name), warning: t.disconnectText, run: () => call('remove_channel', { channel }) },
    turn: {
      label: t.listen(name),
      on: !access.paused,
      run: (on: boolean) => app.set(['channels', channel, 'access', 'paused'], !on),
    },
  });
</script>

<Connection
  {name}
  {job}
  badge={isSetUp ? { words: stateNames[condition.kind], tone: TONES[condition.kind] } : undefined}
  controls={isSetUp ? controls : undefined}
  data-channel={channel}
  data-state={condition.kind}
>
  {#snippet summary()}<p class="muted small lines">{whereAndWho || channelHints[channel]}</p>{/snippet}
  {#snippet nextStep()}
    {#if !isSetUp}<Button onclick={onedit}>{t.connect(name)}</Button>{/if}
  {/snippet}
  {#if condition.kind === 'failing'}
    <Notice tone="danger"><p class="lines">{condition.message}</p></Notice>
  {:else if condition.kind === 'listening' && !access.allow.length}
    <Notice tone="attention">{t.nobody}</Notice>
  {/if}
</Connection>
