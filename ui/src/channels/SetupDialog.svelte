<!-- Guided set-up. Nothing is saved in the settings until the connection has passed its test. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../bridge';
  import { Button, common, Dialog, FailureNotice, Job, Notice, Secret } from '../kit';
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

<Dialog title={(isNew ? t.connect : t.edit)(channelNames[channel])} wide {onclose}>
  <form class="stack" onsubmit={(event) => (event.preventDefault(), job.run(advance))}>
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
    <FailureNotice failure={job.failure} />
    <div class="row">
      <span class="grow muted small" aria-live="polite">{t.step(step, steps)}</span>
      {#if step === 1}<Button onclick={onclose}>{common.cancel}</Button>{/if}
      {#if step === 2}<Button onclick={() => step--}>{t.back}</Button>{/if}
      <Button type="submit" kind="primary" busy={job.busy}>
        {[t.test, isNew ? t.finish : common.save, t.done][step - 1]}
      </Button>
    </div>
  </form>
</Dialog>

<style>
  ol {
    margin: 0;
    padding-left: 22px;
    line-height: 1.9;
  }
</style>
