<script lang="ts">
  import NavItem from '../frame/NavItem.svelte';
  import { Lazy, local, Page } from '../kit';
  import { settingsSections } from '../registry';
  import { navigation } from '../state/navigation.svelte';
  import { t } from './strings';

  const section = $derived(settingsSections.find(({ id }) => id === navigation.part) ?? settingsSections[0]);
  const arrive = (nav: HTMLElement) => nav.querySelector<HTMLElement>('[aria-current]')?.focus();
</script>

<div class="settings">
  <nav aria-label={t.sections} {@attach arrive}>
    {#each settingsSections as { id, title, icon } (id)}
      <NavItem label={local(title)} {icon} current={id === section?.id} onclick={() => navigation.go('settings', id)} />
    {/each}
  </nav>
  {#if section}
    {#key section.id}<Page title={local(section.title)}><Lazy load={section.load} props={{}} /></Page>{/key}
  {/if}
</div>

<style>
  .settings {
    display: flex;
    flex: 1;
    min-width: 0;
  }
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 2px;
    width: 190px;
    padding: 22px 0 12px 20px;
    overflow: auto;
  }
  @media (max-width: 980px) {
    .settings {
      flex-direction: column;
    }
    nav {
      flex-flow: row wrap;
      width: auto;
      padding: 0 12px 4px;
    }
    nav > :global(button) {
      width: auto;
    }
  }
  @media (max-width: 680px) {
    nav :global(svg) {
      display: none;
    }
  }
</style>
