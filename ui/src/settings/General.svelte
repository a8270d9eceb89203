<script lang="ts">
  import { attempt, Badge, Row, Section, Select, shortcut, Switch } from '../kit';
  import { app } from '../state/app.svelte';
  import NumberSetting from './NumberSetting.svelte';
  import { t } from './strings';

  const keys = $derived({
    N: t.keyNew,
    K: t.keySearch,
    L: t.keyComposer,
    '.': t.keyPrompt,
    J: t.keyActivity,
    D: t.keyCalls,
    ',': t.sections,
  });
</script>

<Section title={t.window}>
  <Row label={t.language}>
    <Select
      label={t.language}
      value={app.settings.window.language}
      options={[
        ['system', t.system],
        ['en', 'English'],
        ['zh', '中文'],
      ]}
      onchange={(language) => attempt(app.set(['window', 'language'], language))}
    />
  </Row>
  <Row label={t.appearance}>
    <Select
      label={t.appearance}
      value={app.settings.window.appearance}
      options={[
        ['system', t.system],
        ['light', t.light],
        ['dark', t.dark],
      ]}
      onchange={(appearance) => attempt(app.set(['window', 'appearance'], appearance))}
    />
  </Row>
</Section>

<Section title={t.teamwork}>
  <NumberSetting
    path={['agents', 'max_parallel']}
    label={t.parallel}
    hint={t.parallelHint}
    unit={t.tasks}
    min={1}
    whole
  />
  <NumberSetting
    path={['agents', 'foreground_seconds']}
    label={t.foreground}
    hint={t.foregroundHint}
    unit={t.seconds}
  />
  <Row label={t.overlap} hint={t.overlapHint}>
    <Switch
      label={t.overlap}
      checked={app.settings.agents.overlap_writers}
      onchange={(on) => attempt(app.set(['agents', 'overlap_writers'], on))}
    />
  </Row>
</Section>

<Section title={t.keyboard}>
  {#each Object.entries(keys) as [key, label] (key)}<Row {label}><Badge>{shortcut(key)}</Badge></Row>{/each}
</Section>
