<script lang="ts">
  import { pickFolder } from '../bridge';
  import { attempt, Button, common, Row, Section } from '../kit';
  import { app } from '../state/app.svelte';
  import ServiceRow from './ServiceRow.svelte';
  import { t } from './strings';
  import type { Setting } from './types';

  const endpoint: Setting[] = $derived([
    { id: 'base_url', label: t.address, type: 'url', required: true, placeholder: 'https://api.example.com/v1' },
    { id: 'model', label: t.model, required: true },
  ]);
  // With no price, no spending limit could hold.
  const price = (id: string, label: string): Setting => {
    return { id, label, hint: t.priceHint, type: 'number', min: 0, step: 'any', required: true };
  };
  const piperVoices = $derived(app.settings?.media.speech.piper_voices);
  const setPiperVoices = (folder: string | null) => app.set(['media', 'speech', 'piper_voices'], folder);

  async function choosePiperVoices() {
    const folder = await pickFolder();
    if (folder) await setPiperVoices(folder);
  }
</script>

<Section title={t.images} hint={t.imagesHint}>
  <ServiceRow
    name={t.imageService}
    group="images"
    keyName="media:images"
    settings={[...endpoint, price('usd_per_image', t.perImage)]}
  />
</Section>

<Section title={t.speech} hint={t.speechHint}>
  <ServiceRow
    name={t.speechService}
    group="speech"
    keyName="media:speech"
    settings={[
      ...endpoint,
      { id: 'voice', label: t.voice, placeholder: 'alloy' },
      price('usd_per_million_characters', t.perMillion),
    ]}
  />
  <Row label={t.piper} hint={piperVoices ?? t.piperHint}>
    {#if piperVoices}<Button kind="quiet" onclick={() => attempt(setPiperVoices(null))}>{common.remove}</Button>{/if}
    <Button onclick={() => attempt(choosePiperVoices())}>{t.choose}</Button>
  </Row>
</Section>

<Section title={t.prices} hint={t.pricesHint}>
  <ServiceRow name="Twelve Data" group="prices" keyName="prices:twelvedata" />
</Section>
