<script lang="ts">
  import { call } from '../bridge';
  import { Field, FormDialog, Query, Select } from '../kit';
  import type { ModelChoice } from '../protocol';
  import { app } from '../state/app.svelte';
  import { presetOf, providerName } from './providers';
  import { t } from './strings';

  type Props = {
    label: string;
    value: ModelChoice | null;
    canInherit?: boolean;
    onchange: (choice: ModelChoice | null) => unknown;
  };
  let { label, value, canInherit, onchange }: Props = $props();
  const OTHER = 'other';

  const presets = new Query(() => call('presets'));
  const builtin = new Query(() => call('builtin_models'), 'settings');
  const services = $derived(Object.keys(app.settings.models.providers));
  // A service with no suggestions is asked what it has. If it cannot say, a name can still be typed.
  const unsuggested = $derived(JSON.stringify(presets.value ? services.filter((id) => !suggested(id).length) : []));
  const listed = new Query(async () => {
    const ask = async (provider: string) => [provider, await call('list_models', { provider }).catch(() => [])];
    return Object.fromEntries(await Promise.all(JSON.parse(unsuggested).map(ask))) as Record<string, string[]>;
  });

  function suggested(provider: string): string[] {
    if (provider !== 'builtin') return presetOf(provider, presets.value)?.models ?? [];
    return builtin.value?.filter(({ installed }) => installed).map(({ id }) => id) ?? [];
  }

  function modelsOf(provider: string): string[] {
    const models = [...suggested(provider), ...(listed.value?.[provider] ?? [])];
    if (value?.provider === provider) models.push(value.model);
    return models.filter((model, index) => models.indexOf(model) === index);
  }

  const groups = $derived(
    [...services, 'builtin', ...(value && ![...services, 'builtin'].includes(value.provider) ? [value.provider] : [])]
      .map((provider) => ({ provider, models: modelsOf(provider) }))
      .filter(({ models }) => models.length),
  );
  const encode = (choice: ModelChoice | null) =>
    JSON.stringify(choice && { provider: choice.provider, model: choice.model });
  let typed = $state<ModelChoice | null>(null);

  function pick(select: HTMLSelectElement) {
    if (select.value === OTHER) typed = { provider: services[0] ?? '', model: '' };
    else onchange(JSON.parse(select.value));
    select.value = encode(value);
  }

  function useTyped() {
    if (!typed) return;
    onchange({ provider: typed.provider, model: typed.model.trim() });
    typed = null;
  }
</script>

<select class="input" aria-label={label} value={encode(value)} onchange={(event) => pick(event.currentTarget)}>
  {#if canInherit || !value}<option value={encode(null)}>{canInherit ? t.inherit : t.notChosen}</option>{/if}
  {#each groups as { provider, models } (provider)}
    <optgroup label={providerName(provider, presets.value)}>
      {#each models as model (model)}<option value={encode({ provider, model })}>{model}</option>{/each}
    </optgroup>
  {/each}
  {#if services.length}<option value={OTHER}>{t.another}</option>{/if}
</select>

{#if typed}
  {const choice = $derived(typed)}
  <FormDialog
    title={t.model}
    action={t.use}
    ready={choice.model.trim() !== ''}
    onsubmit={useTyped}
    onclose={() => (typed = null)}
  >
    <Field label={t.service}>
      <Select
        value={choice.provider}
        options={services.map((id) => [id, providerName(id, presets.value)])}
        onchange={(provider) => (choice.provider = provider)}
      />
    </Field>
    <Field label={t.modelName}>
      <input class="input" spellcheck="false" bind:value={choice.model} />
    </Field>
  </FormDialog>
{/if}
