<!-- One outside service: how it stands, and the form that sets it up. -->
<script lang="ts">
  import { attempt, Button, common, Field, FormDialog, Job, KeyInput, Row, Secret, toast } from '../kit';
  import { app } from '../state/app.svelte';
  import { t } from './strings';
  import type { Setting } from './types';

  type Props = { name: string; group: 'images' | 'speech' | 'prices'; keyName: string; settings?: Setting[] };
  let { name, group, keyName, settings = [] }: Props = $props();

  const secret = new Secret(() => keyName);
  const job = new Job();
  const stored: Record<string, string | number | null> = $derived({ ...app.settings?.media[group] });
  const keyOnly = $derived(settings.length === 0);
  const ready = $derived(keyOnly ? secret.stored : Boolean(stored.base_url && stored.model));
  const status = $derived(keyOnly ? t.keySaved : `${stored.model} · ${stored.base_url}`);
  const action = $derived(ready ? common.edit : t.setUp);
  let draft = $state<typeof stored>();

  async function store(values: typeof stored) {
    const changed = settings.map(({ id }) => [id, values[id] ?? null]);
    const given = Object.entries({ ...stored, ...Object.fromEntries(changed) }).filter(
      ([, value]) => value !== null && value !== '',
    );
    await app.set(['media', group], Object.fromEntries(given));
  }

  function save(values: typeof stored) {
    void job.run(async () => {
      await secret.save();
      await store(values);
      close();
      toast(common.saved);
    });
  }

  function close() {
    draft = undefined;
    secret.typed = '';
  }

  async function remove() {
    await secret.forget();
    await store({});
  }
</script>

<Row label={name} hint={ready ? status : t.notSetUp}>
  {#if ready}<Button kind="quiet" aria-label="{common.remove}: {name}" onclick={() => attempt(remove())}>
      {common.remove}
    </Button>{/if}
  <Button aria-label="{action}: {name}" onclick={() => (draft = { ...stored })}>{action}</Button>
</Row>

{#if draft}
  <FormDialog title={name} {job} onsubmit={() => draft && save(draft)} onclose={close}>
    {#each settings as { id, label, hint, ...input } (id)}
      <Field {label} {hint}><input class="input" spellcheck="false" {...input} bind:value={draft[id]} /></Field>
    {/each}
    <KeyInput {secret} label={t.key} hint={keyOnly ? undefined : t.keyHint} />
  </FormDialog>
{/if}
