<script lang="ts">
  import { untrack } from 'svelte';
  import { call } from '../bridge';
  import { Field, FormDialog, Job, onEnter, Row, Switch } from '../kit';
  import type { Memory } from '../protocol';
  import { t } from './strings';

  let { entry, onclose }: { entry: Partial<Memory>; onclose: () => void } = $props();
  let text = $state(untrack(() => entry.text ?? ''));
  let profile = $state(untrack(() => entry.profile ?? false));
  const job = new Job();

  async function save() {
    if (await job.run(() => call('save_memory', { memory: entry.memory, text, profile }))) onclose();
  }
</script>

<FormDialog title={entry.memory ? t.edit : t.add} ready={text.trim() !== ''} {job} onsubmit={save} {onclose}>
  <Field label={t.text}><textarea class="input" rows="3" bind:value={text} onkeydown={onEnter(save)}></textarea></Field>
  <Row label={t.isProfile}><Switch label={t.isProfile} checked={profile} onchange={(on) => (profile = on)} /></Row>
</FormDialog>
