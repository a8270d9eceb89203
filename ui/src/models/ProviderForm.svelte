<!-- Adds a service, or with `editing` changes one. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { Button, FailureNotice, Field, Job, KeyInput, Secret, Select } from '../kit';
  import type { Api, ModelChoice, Preset } from '../protocol';
  import { app } from '../state/app.svelte';
  import { connectProvider, hostOf, idOf, keyName, presetOf } from './providers';
  import { t } from './strings';

  type Props = { presets: Preset[]; editing?: string; onconnected: (choice: ModelChoice) => Promise<unknown> };
  let { presets, editing, onconnected }: Props = $props();
  const CUSTOM = '';
  const OTHER = '';
  const APIS: [Api, string][] = [
    ['chat', 'OpenAI Chat Completions'],
    ['responses', 'OpenAI Responses'],
    ['messages', 'Anthropic Messages'],
  ];

  let service = $state(untrack(() => (editing ? presetOf(editing, presets) : presets[0])?.id ?? CUSTOM));
  const preset = $derived(presets.find(({ id }) => id === service));
  const { providers, default: main } = untrack(() => app.settings.models);
  // Each of these starts afresh when the service changes.
  const saved = $derived(providers[editing ?? service]);
  let address = $derived(saved?.base_url ?? preset?.base_url ?? '');
  let api = $derived<Api>(saved?.api ?? 'chat');
  let suggestion = $derived(main?.provider === (editing ?? service) ? OTHER : (preset?.models[0] ?? OTHER));
  let typedModel = $derived(main?.provider === (editing ?? service) ? main.model : '');

  const provider = $derived(editing ?? (service || idOf(hostOf(address)) || 'custom'));
  const secret = new Secret(() => keyName(provider));
  const job = new Job();
  const lacksKey = $derived(preset?.needs_key && !secret.stored && !secret.typed.trim());

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    const base_url = address.trim() === preset?.base_url ? null : address.trim();
    const settings = { preset: service, base_url, api: preset ? saved?.api : api };
    void job.run(async () => {
      await secret.save();
      await onconnected(await connectProvider(provider, settings, suggestion || typedModel.trim()));
    });
  }
</script>

<form class="stack" {onsubmit}>
  {#if !editing}
    <Field label={t.service}>
      <Select
        value={service}
        options={[...presets.map(({ id, name }) => [id, name] as const), [CUSTOM, t.custom]]}
        onchange={(id) => ([service, secret.typed, job.failure] = [id, '', null])}
      />
    </Field>
  {/if}
  {#if !preset?.needs_key || saved?.base_url}
    <Field label={t.address}>
      <input class="input" required spellcheck="false" placeholder="https://example.com/v1" bind:value={address} />
    </Field>
  {/if}
  {#if !preset}
    <Field label={t.api}><Select value={api} options={APIS} onchange={(chosen) => (api = chosen)} /></Field>
  {/if}
  <KeyInput {secret} label={preset?.needs_key ? t.key : t.optionalKey} hint={t.keyHint} />
  {#if preset?.models.length}
    <Field label={t.model}>
      <Select
        value={suggestion}
        options={[...preset.models.map((model) => [model, model] as const), [OTHER, t.another]]}
        onchange={(model) => (suggestion = model)}
      />
    </Field>
  {/if}
  {#if suggestion === OTHER}
    <Field label={t.modelName}>
      <input class="input" spellcheck="false" placeholder={t.firstModel} bind:value={typedModel} />
    </Field>
  {/if}
  <FailureNotice failure={job.failure} />
  <Button type="submit" kind="primary" busy={job.busy || lacksKey}>{job.busy ? t.testing : t.connect}</Button>
</form>

<style>
  form {
    gap: 14px;
  }
</style>
