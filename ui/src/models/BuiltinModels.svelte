<!-- The models that run on this computer: download, choose and remove. -->
<script lang="ts">
  import Trash from '@lucide/svelte/icons/trash';
  import { call, pickFile } from '../bridge';
  import { attempt, Badge, Button, common, confirm, FailureNotice, Field, format, Job } from '../kit';
  import { local, Notice, Progress, Query } from '../kit';
  import { failureAdvice } from '../kit/strings';
  import type { BuiltinModel } from '../protocol';
  import { app } from '../state/app.svelte';
  import { install } from './install.svelte';
  import { stageNames, t } from './strings';

  let { onready }: { onready?: () => unknown } = $props();
  const catalogue = new Query(() => call('builtin_models'), 'settings');
  const job = new Job();
  const models = $derived(catalogue.value ?? []);
  const main = $derived(app.settings.models.default);
  const fallback = $derived(models.find(({ id, recommended }) => recommended && id !== install.failed?.model.id));

  let otherWaysShown = $derived(install.failed !== null);

  async function use(model: BuiltinModel) {
    if (await install.start(model)) onready?.();
    catalogue.reload();
  }

  async function useOwnFile() {
    const path = await attempt(pickFile(['gguf']));
    if (path && (await job.run(() => call('use_model_file', { path })))) onready?.();
  }

  async function remove({ id, name }: BuiltinModel) {
    if (!(await confirm({ title: t.removeTitle(name), text: t.removeModel, action: common.remove }))) return;
    await job.run(() => call('remove_model', { model: id }));
    catalogue.reload();
  }
</script>

<div class="models stack">
  <FailureNotice failure={catalogue.failure} onretry={catalogue.reload} />
  {#each models as model (model.id)}
    <div class="model stack" data-model={model.id}>
      <div class="row">
        <div class="grow">
          <p class="row wrap">
            <b>{model.name}</b>
            {#if model.recommended}<Badge tone="good">{t.recommended}</Badge>{/if}
          </p>
          <p class="small">{local(model.about)}</p>
          {#if !model.installed}
            <p class="muted small">
              {t.needs(format.bytes(model.download_bytes), format.bytes(model.memory_bytes))}
              {#if model.unfit}<br />{t.unfit} {model.unfit}{/if}
            </p>
          {/if}
        </div>
        {#if install.model === model.id}
          <Button onclick={() => attempt(install.pause())}>{t.pause}</Button>
        {:else if main?.provider === 'builtin' && main.model === model.id && model.installed}
          <Badge>{t.inUse}</Badge>
        {:else}
          {#if model.installed}<Button
              kind="quiet"
              icon={Trash}
              label={common.remove}
              onclick={() => remove(model)}
            />{/if}
          <Button
            kind={model.recommended && !model.unfit && onready ? 'primary' : 'normal'}
            busy={install.model !== null || (Boolean(model.unfit) && !model.installed)}
            onclick={() => use(model)}
          >
            {model.installed ? t.use : t.download}
          </Button>
        {/if}
      </div>
      {#if install.model === model.id}
        {const { stage, done_bytes, total_bytes } = $derived(install.progress)}
        <Progress label={stageNames[stage]} done={done_bytes} total={total_bytes} />
        <p class="row muted small numeric">
          <span class="grow">{stageNames[stage]}</span>{t.progress(format.bytes(done_bytes), format.bytes(total_bytes))}
        </p>
      {:else if install.failed?.model.id === model.id}
        {const { code, message } = $derived(install.failed.failure)}
        <Notice tone="danger" title={t.notDownloaded(model.name)}>
          {#if code === 'offline' || code === 'disk_full'}<p>{failureAdvice[code]}</p>{/if}
          <p class="muted small">{message}</p>
          {#snippet actions()}
            {#if fallback}<Button small kind="primary" onclick={() => use(fallback)}>
                {t.tryInstead(fallback.name)}
              </Button>{/if}
            <Button small onclick={() => use(model)}>{common.retry}</Button>
          {/snippet}
        </Notice>
      {/if}
    </div>
  {/each}
  <details bind:open={otherWaysShown}>
    <summary class="muted small">{t.otherWays}</summary>
    <div class="stack">
      <Field label={t.mirror} hint={t.mirrorHint}>
        <input class="input" spellcheck="false" placeholder="https://" bind:value={install.mirror} />
      </Field>
      <div><Button busy={job.busy} onclick={useOwnFile}>{t.ownFile}</Button></div>
    </div>
  </details>
  <FailureNotice failure={job.failure} />
</div>

<style>
  .model {
    gap: 8px;
    padding-bottom: 12px;
    border-bottom: 1px solid var(--line);
  }
  b {
    font-weight: 600;
  }
  details > div {
    margin-top: 10px;
  }
</style>
