<script lang="ts">
  import ArrowUpRight from '@lucide/svelte/icons/arrow-up-right';
  import { call } from '../bridge';
  import { Avatar, local, Query } from '../kit';
  import { app } from '../state/app.svelte';
  import { chat } from '../state/chat.svelte';
  import { navigation } from '../state/navigation.svelte';
  import { t } from './strings';

  const choice = $derived(app.settings.models.default);
  const small = $derived(choice?.provider === 'builtin');
  const catalogue = new Query(() => (small ? call('builtin_models') : undefined));
  // A small model is offered only jobs that it can really do.
  const starters = $derived(
    small
      ? (catalogue.value?.find(({ id }) => id === choice?.model)?.starters.map(local) ?? [])
      : [t.starterResearch, t.starterDeck, t.starterTidy],
  );

  // She stands in the middle of her team.
  const roles = $derived(app.team.roles.slice(0, 10));
  const half = $derived(Math.ceil(roles.length / 2));
  const row = $derived([...roles.slice(0, half), app.team.assistant, ...roles.slice(half)]);

  function start(text: string) {
    chat.draft.text = text;
    document.getElementById('composer')?.focus();
  }
</script>

<div class="greeting">
  <div class="middle">
    <button class="team" title={t.meetTeam} aria-label={t.meetTeam} onclick={() => navigation.go('team')}>
      {#each app.isAttached ? row : [] as member, index (member.id)}
        {const distance = $derived(Math.abs(index - half))}
        <span style:z-index={row.length - distance}>
          <Avatar {member} size={distance ? 50 - 4 * distance : 72} />
        </span>
      {/each}
    </button>
    <h1 class="display">{t.greeting(new Date().getHours())}</h1>
    <p class="muted">{t.introduction(local(app.team.assistant.name))}</p>
    <ul id="starters">
      {#each starters as text (text)}
        <li>
          <button class="box" onclick={() => start(text)}>
            <span class="grow">{text}</span><ArrowUpRight size={15} aria-hidden="true" />
          </button>
        </li>
      {/each}
    </ul>
  </div>
</div>

<style>
  .greeting {
    display: flex;
    flex: 1;
    min-height: 0;
    padding: 16px 20px;
    overflow-y: auto;
  }
  .middle {
    width: var(--column);
    min-width: 0;
    margin: auto;
    text-align: center;
  }
  .team {
    display: inline-flex;
    align-items: end;
    height: 78px;
    vertical-align: top;
    border-radius: 40px;
    isolation: isolate;
  }
  .team > span {
    display: flex;
    margin: 0 -7px;
    border: 3px solid var(--paper);
    border-radius: 50%;
  }
  h1 {
    margin: 18px 0 4px;
    font-size: 38px;
  }
  p {
    font-size: 15px;
    text-wrap: balance;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(200px, 1fr));
    gap: 10px;
    margin-top: 32px;
  }
  li button {
    display: flex;
    gap: 8px;
    align-items: start;
    width: 100%;
    height: 100%;
    padding: 12px 12px 12px 14px;
    font-size: 13.5px;
    text-align: left;
  }
  li button:hover {
    border-color: var(--accent);
  }
  li :global(svg) {
    margin-top: 2px;
    color: var(--muted);
  }
  @media (max-width: 680px) {
    ul {
      grid-template-columns: 1fr;
      gap: 6px;
    }
    li button {
      padding-block: 8px;
      border-radius: 10px;
    }
  }
  @media (max-height: 620px) {
    .greeting {
      padding-block: 4px 10px;
    }
    h1 {
      margin-top: 4px;
      font-size: 28px;
    }
    p {
      font-size: 14px;
    }
    ul {
      margin-top: 14px;
    }
  }
  @media (max-height: 540px) {
    .team {
      display: none;
    }
  }
</style>
