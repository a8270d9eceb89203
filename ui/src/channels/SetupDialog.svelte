<!-- Guided set-up. Nothing is saved in the settings until the connection has passed its test. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../bridge';
  import { Button, common, FormDialog, Job, Notice, Secret } from '../kit';
  import type { Channel } from '../protocol';
  import { app } from '../state/app.svelte';
  import AccessFields from './AccessFields.svelte';
  import FeishuFields from './FeishuFields.svelte';
  import GithubFields from './GithubFields.svelte';
  import { channelNames, t } from './strings';

  let { channel, onclose }: { channel: Channel; onclose: () => void } = $props();
  let draft = $state(untrack(() => $state.snapshot(app.settings.channels)));
  const isNew = untrack(() => (channel === 'github' ? !draft.github.repositories.length : !draft.feishu.app_id));
  // Feishu's console takes its last settings only while a client is connected.
  const steps = untrack(() => (channel === 'feishu' && isNew ? 3 : 2));
  let step = $state(1);
  let account = $state('');
  const secret = new Secret(() => `channel:${channel}`);
  const job = new Job();

  async function advance() {
    if (step < 3) {
      await secret.save();
      account = await call('check_channel', { channel, settings: draft });
    }
    if (step === 2) await app.set(['channels', channel], draft[channel]);
    if (step === steps) onclose();
    else step++;
  }
</script>

<FormDialog
  title={(isNew ? t.connect : t.edit)(channelNames[channel])}
  action={[t.test, isNew ? t.finish : common.save, t.done][step - 1]}
  wide
  final={step === 3}
  {job}
  onsubmit={() => job.run(advance)}
  {onclose}
>
  {#if step === 1 && channel === 'github'}
    <GithubFields bind:settings={draft.github} {secret} />
  {:else if step === 1}
    <FeishuFields bind:settings={draft.feishu} {secret} />
  {:else if step === 2}
    <Notice>{t.works(account)}</Notice>
    <AccessFields {channel} bind:draft />
  {:else}
    <p>{t.feishuLast}</p>
    <ol>
      <li>{t.feishuEvents}</li>
      <li>{t.feishuEvent}</li>
      <li>{t.feishuPublish}</li>
    </ol>
  {/if}
  {#snippet aside()}
    {#if step === 2}<Button onclick={() => step--}>{t.back}</Button>{/if}
    <span class="muted small" aria-live="polite">{t.step(step, steps)}</span>
  {/snippet}
</FormDialog>

<style>
  ol {
    padding-left: 22px;
    list-style: decimal;
    line-height: 1.9;
  }
</style>
