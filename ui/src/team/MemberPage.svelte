<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import { call } from '../bridge';
  import { attempt, Avatar, Badge, Button, common, confirm, FailureNotice, Job, local } from '../kit';
  import { Markdown, Page, Row, Section, takeFocus, toast } from '../kit';
  import ModelPicker from '../models/ModelPicker.svelte';
  import type { Member, ModelChoice } from '../protocol';
  import { app } from '../state/app.svelte';
  import { navigation } from '../state/navigation.svelte';
  import { t } from './strings';

  let { member }: { member: Member } = $props();
  const job = new Job();
  let draft = $state<string | null>(null);
  const leads = $derived(member.id === app.team.assistant.id);
  const { models } = $derived(app.settings);

  async function save(persona: string | null) {
    if (!(await job.run(async () => (app.team = await call('set_persona', { member: member.id, persona }))))) return;
    draft = null;
    toast(common.saved);
  }

  async function restore() {
    if (await confirm({ title: t.restoreTitle, text: t.restoreText, action: t.restore })) await save(null);
  }

  const choose = (choice: ModelChoice | null) =>
    attempt(app.set(leads ? ['models', 'default'] : ['models', 'roles', member.id], choice));
</script>

<Page title={local(member.name)} intro={[local(member.title), local(member.city)].filter(Boolean).join(' · ')}>
  {#snippet actions()}
    <Button kind="quiet" icon={ArrowLeft} onclick={() => navigation.go('team')}>{t.title}</Button>
  {/snippet}
  <div class="summary row">
    <Avatar {member} size={84} />
    <div class="stack">
      <p>{local(member.delivers)}</p>
      <div class="row wrap">
        {#if !leads}<Badge tone="good">{member.read_only ? t.readOnly : t.writes}</Badge>{/if}
        {#if member.background}<Badge>{t.background}</Badge>{/if}
        {#if member.custom}<Badge tone="attention">{t.custom}</Badge>{/if}
      </div>
    </div>
  </div>
  <Section title={t.model}>
    <Row label={t.worksWith} hint={t.modelHint}>
      <ModelPicker
        label={t.worksWith}
        value={(leads ? models.default : models.roles[member.id]) ?? null}
        canInherit={!leads}
        onchange={choose}
      />
    </Row>
  </Section>
  <Section title={t.persona} hint={t.personaHint}>
    {#snippet actions()}
      {#if draft === null}
        {#if member.custom}<Button kind="quiet" small onclick={restore}>{t.restore}</Button>{/if}
        <Button small onclick={() => (draft = member.persona)}>{common.edit}</Button>
      {/if}
    {/snippet}
    <div class="stack">
      {#if draft === null}
        <Markdown text={member.persona} />
      {:else}
        <textarea class="input" rows="14" aria-label={t.persona} bind:value={draft} {@attach takeFocus}></textarea>
        <div class="row">
          <Button kind="primary" busy={job.busy} onclick={() => save(draft)}>{common.save}</Button>
          <Button onclick={() => (draft = null)}>{common.cancel}</Button>
        </div>
      {/if}
      <FailureNotice failure={job.failure} />
    </div>
  </Section>
  {#if member.skills.length}
    <Section title={t.skills}>
      <div class="row wrap">
        {#each member.skills as skill (skill)}<Badge>{skill}</Badge>{/each}
      </div>
    </Section>
  {/if}
</Page>

<style>
  .summary {
    gap: 18px;
    font-size: 15px;
  }
</style>
