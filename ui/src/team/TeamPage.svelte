<script lang="ts">
  import { Avatar, Badge, local, Notice, Page } from '../kit';
  import { app } from '../state/app.svelte';
  import { navigation } from '../state/navigation.svelte';
  import { statusNames } from '../cards/strings';
  import MemberPage from './MemberPage.svelte';
  import { t } from './strings';

  const { assistant, roles, reviewer, problems } = $derived(app.team);
  const chosen = $derived(app.member(navigation.part));
  const working = $derived(
    [...app.openCards.values()].filter(({ status }) => status === 'working').map(({ role }) => role),
  );
</script>

{#if chosen}
  {#key chosen.id}<MemberPage member={chosen} />{/key}
{:else}
  <Page wide title={t.title} intro={t.intro(local(assistant.name))}>
    {#if problems.length}
      <Notice tone="attention" title={t.problems}>
        {#each problems as problem, index (index)}<p>{problem}</p>{/each}
      </Notice>
    {/if}
    <ul>
      {#each [assistant, ...roles, reviewer] as member (member.id)}
        {const leads = $derived(member === assistant)}
        <li class={{ leads }}>
          <button class="box" onclick={() => navigation.go('team', member.id)}>
            <span class="face"><Avatar {member} size={leads ? 68 : 48} /></span>
            <span class="row">
              <span class="display clip">{local(member.name)}</span>
              {#if working.includes(member.id)}<Badge tone="good">{statusNames.working}</Badge>{/if}
            </span>
            <span class="muted small">{[local(member.title), local(member.city)].filter(Boolean).join(' · ')}</span>
            <span class="delivers">{local(member.delivers)}</span>
          </button>
        </li>
      {/each}
    </ul>
  </Page>
{/if}

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(250px, 1fr));
    gap: 12px;
  }
  button {
    display: grid;
    grid-template: auto auto 1fr / auto minmax(0, 1fr);
    gap: 0 12px;
    width: 100%;
    height: 100%;
    padding: 14px;
  }
  button:hover {
    border-color: var(--accent);
  }
  .face {
    display: flex;
    grid-row: 1 / 4;
  }
  .display {
    padding-top: 3px;
    font-size: 19px;
    font-weight: 520;
  }
  .delivers {
    margin-top: 6px;
    font-size: 13px;
    line-height: 1.4;
  }
  .leads {
    grid-column: 1 / -1;
  }
  .leads button {
    column-gap: 16px;
    border-color: transparent;
    background: var(--accent-soft);
  }
  .leads .display {
    font-size: 24px;
  }
</style>
