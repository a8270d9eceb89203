<script lang="ts">
  import { call, pickFolder } from '../bridge';
  import { nameOf } from '../cards/describe';
  import { Button, Field, FormDialog, Job, local, NumberInput, Row, Select, Switch } from '../kit';
  import type { Timing } from '../protocol';
  import { app } from '../state/app.svelte';
  import RepeatFields from './RepeatFields.svelte';
  import { t } from './strings';
  import { addDays, dayOf, localZone } from './time';

  let { onclose }: { onclose: () => void } = $props();
  const { ticket_usd, ticket_tokens: tokens } = app.settings.budget;
  const job = new Job();

  let task = $state('');
  let role = $state('researcher');
  let date = $state(addDays(dayOf(Date.now()), 1));
  let time = $state('08:00');
  let repeat = $state<string | null>('FREQ=DAILY');
  let folder = $state<string | null>(null);
  let changesFiles = $state(false);
  let usd = $state(ticket_usd);
  const timing: Timing = $derived({ start: `${date}T${time}`, zone: localZone(), repeat, also: [], except: [] });
  const canWrite = $derived(!app.member(role || null)?.read_only);

  async function save() {
    const [folders, read_only] = [folder ? [folder] : [], !(changesFiles && canWrite)];
    const terms = { task, role: role || null, timing, folders, read_only, usd, tokens };
    if (await job.run(() => call('add_schedule', { terms }))) onclose();
  }
</script>

<FormDialog title={t.newSchedule} action={t.schedule} ready={task.trim() !== ''} {job} onsubmit={save} {onclose}>
  <Field label={t.task}><textarea class="input" rows="3" bind:value={task}></textarea></Field>
  <Field label={t.who}>
    <Select
      value={role}
      options={[
        ...app.team.roles.map(({ id, title }) => [id, `${nameOf(id)} · ${local(title)}`] as const),
        ['', nameOf(null)],
      ]}
      onchange={(id) => (role = id)}
    />
  </Field>
  <div class="pairs">
    <Field label={t.startDate}><input class="input" type="date" bind:value={date} /></Field>
    <Field label={t.startTime}><input class="input" type="time" bind:value={time} /></Field>
    <RepeatFields {timing} onchange={(rule) => (repeat = rule)} />
  </div>
  <Row label={t.folder} hint={folder ?? t.ownFolder}>
    <Button small onclick={async () => (folder = (await pickFolder()) ?? folder)}>{t.choose}</Button>
  </Row>
  {#if canWrite}
    <Row label={t.mayChange}>
      <Switch label={t.mayChange} checked={changesFiles} onchange={(on) => (changesFiles = on)} />
    </Row>
  {/if}
  <Row label={t.budget}>
    <NumberInput label={t.budget} value={usd} min={0.01} unit={t.dollars} onchange={(value) => (usd = value)} />
  </Row>
</FormDialog>
