<script lang="ts">
  import KeyRound from '@lucide/svelte/icons/key-round';
  import Plus from '@lucide/svelte/icons/plus';
  import Trash from '@lucide/svelte/icons/trash';
  import { call } from '../bridge';
  import {
    attempt,
    Button,
    common,
    confirm,
    Dialog,
    Empty,
    FailureNotice,
    Job,
    Query,
    Row,
    Section,
    toast,
  } from '../kit';
  import type { ModelChoice } from '../protocol';
  import { app } from '../state/app.svelte';
  import BuiltinModels from './BuiltinModels.svelte';
  import ModelPicker from './ModelPicker.svelte';
  import ProviderForm from './ProviderForm.svelte';
  import { presetOf, providerName, removeProvider } from './providers';
  import ProxyInput from './ProxyInput.svelte';
  import { t } from './strings';

  const presets = new Query(() => call('presets'));
  const testing = new Job();
  const { default: main, providers } = $derived(app.settings.models);
  let form = $state.raw<{ editing?: string } | null>(null);

  const test = (choice: ModelChoice) => testing.run(() => call('test_model', { choice }).then(() => toast(t.works)));

  async function onconnected(choice: ModelChoice) {
    if (!main || main.provider === choice.provider) await app.set(['models', 'default'], choice);
    form = null;
    toast(t.works);
  }

  async function remove(provider: string) {
    const title = t.removeTitle(providerName(provider, presets.value));
    if (await confirm({ title, text: t.removeService, action: common.remove })) await removeProvider(provider);
  }
</script>

<Section title={t.inUse}>
  <Row label={t.mainModel} hint={t.mainHint}>
    <ModelPicker
      label={t.mainModel}
      value={main}
      onchange={(choice) => attempt(app.set(['models', 'default'], choice))}
    />
    {#if main}<Button busy={testing.busy} onclick={() => test(main)}>{testing.busy ? t.testing : t.test}</Button>{/if}
  </Row>
  {#if testing.failure}<div><FailureNotice failure={testing.failure} /></div>{/if}
</Section>

<Section title={t.services} hint={t.servicesHint}>
  {#snippet actions()}<Button small icon={Plus} onclick={() => (form = {})}>{t.addService}</Button>{/snippet}
  {#each Object.entries(providers) as [id, settings] (id)}
    <Row label={providerName(id, presets.value)} hint={settings?.base_url ?? presetOf(id, presets.value)?.base_url}>
      <Button small onclick={() => (form = { editing: id })}>{common.edit}</Button>
      <Button
        kind="quiet"
        small
        icon={Trash}
        label="{common.remove}: {providerName(id, presets.value)}"
        onclick={() => attempt(remove(id))}
      />
    </Row>
  {:else}
    <Empty icon={KeyRound} title={t.noServices}>{t.noServicesHint}</Empty>
  {/each}
</Section>

<Section title={t.builtin} hint={t.builtinHint}><BuiltinModels /></Section>

<Section title={t.network}><Row label={t.proxy} hint={t.proxyHint}><ProxyInput /></Row></Section>

{#if form && presets.value}
  <Dialog title={form.editing ? providerName(form.editing, presets.value) : t.addService} onclose={() => (form = null)}>
    <ProviderForm presets={presets.value} editing={form.editing} {onconnected} />
  </Dialog>
{/if}
