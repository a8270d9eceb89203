<!-- The first run. It ends in a new chat, which offers three starter jobs. -->
<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import Cpu from '@lucide/svelte/icons/cpu';
  import KeyRound from '@lucide/svelte/icons/key-round';
  import { call } from '../bridge';
  import Logo from '../frame/Logo.svelte';
  import { attempt, Avatar, Button, common, FailureNotice, holdFocus, language, Query, takeFocus } from '../kit';
  import BuiltinModels from '../models/BuiltinModels.svelte';
  import ProviderForm from '../models/ProviderForm.svelte';
  import ProxyInput from '../models/ProxyInput.svelte';
  import type { ModelChoice } from '../protocol';
  import { app } from '../state/app.svelte';
  import { t } from './strings';

  let way = $state<'builtin' | 'key' | null>(null);
  /** The way that was just left, whose button gets the keyboard back. */
  let left = $state<typeof way>(null);
  const presets = new Query(() => call('presets'));

  async function finish(choice?: ModelChoice) {
    if (choice) await app.set(['models', 'default'], choice);
    else app.settings = await call('settings');
    app.hasModel = true;
  }

  const switchLanguage = () => attempt(app.set(['window', 'language'], language() === 'en' ? 'zh' : 'en'));
</script>

<main {@attach holdFocus}>
  <div class="corner row">
    {#if way}<Button kind="quiet" icon={ArrowLeft} onclick={() => ([left, way] = [way, null])}>
        {common.back}
      </Button>{/if}
    <span class="grow"></span>
    <Button kind="quiet" onclick={switchLanguage}>{t.otherLanguage}</Button>
  </div>
  {#if way}
    <div class="step stack">
      <h1 class="display" tabindex="-1" {@attach takeFocus}>{t[way]}</h1>
      <p class="muted">{t[`${way}Hint`]}</p>
      <div class="form box">
        {#if way === 'builtin'}
          <BuiltinModels onready={() => attempt(finish())} />
        {:else if presets.value}
          <ProviderForm presets={presets.value} onconnected={finish} />
        {/if}
        <FailureNotice failure={presets.failure} onretry={presets.reload} />
      </div>
      <details>
        <summary class="muted small">{t.behindProxy}</summary>
        <ProxyInput />
      </details>
    </div>
  {:else}
    <div class="start stack">
      <Logo size={76} />
      <h1 class="display">{t.title}</h1>
      <p class="intro muted">{t.intro}</p>
      <div class="team">
        {#each [app.team.assistant, ...app.team.roles.slice(0, 11)] as member (member.id)}
          <span><Avatar {member} size={38} /></span>
        {/each}
      </div>
      <p class="eyebrow">{t.question}</p>
      <div class="ways">
        {#each [['builtin', Cpu], ['key', KeyRound]] as const as [id, Glyph] (id)}
          <button class="box" onclick={() => (way = id)} {@attach left === id && takeFocus}>
            <b class="row"><Glyph size={18} color="var(--accent)" aria-hidden="true" />{t[id]}</b>
            <span class="muted">{t[`${id}Hint`]}</span>
          </button>
        {/each}
      </div>
    </div>
  {/if}
</main>

<style>
  main {
    display: flex;
    flex-direction: column;
    height: 100%;
    padding: 12px 20px 0;
    overflow-y: auto;
  }
  .corner {
    flex: none;
  }
  .start,
  .step {
    flex: none;
    max-width: 100%;
    margin: auto;
    padding-bottom: 56px;
  }
  .step {
    width: 520px;
    gap: 6px;
  }
  .form {
    margin: 14px 0 8px;
    padding: 20px;
    box-shadow: var(--shadow);
  }
  details[open] summary {
    margin-bottom: 8px;
  }
  .start {
    align-items: center;
    width: 640px;
    text-align: center;
  }
  .start h1 {
    margin-top: 8px;
    font-size: 42px;
  }
  .intro {
    max-width: 500px;
    font-size: 15px;
  }
  .team {
    display: flex;
    margin: 8px 0 24px;
  }
  .team span {
    display: flex;
    margin: 0 -5px;
    border: 3px solid var(--paper);
    border-radius: 50%;
  }
  .ways {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
    gap: 12px;
    width: 100%;
  }
  .ways button {
    display: flex;
    flex-direction: column;
    gap: 6px;
    align-items: start;
    padding: 18px;
    box-shadow: var(--shadow);
    text-align: left;
  }
  .ways button:hover {
    border-color: var(--accent);
  }
  b {
    font-size: 15px;
    font-weight: 600;
  }
  @media (max-height: 620px) {
    .start,
    .step {
      padding-bottom: 16px;
    }
    .start > :global(img) {
      display: none;
    }
    .start h1,
    .step h1 {
      margin-top: 4px;
      font-size: 28px;
    }
    .intro {
      font-size: 14px;
    }
    .team {
      margin: 0;
    }
    .ways {
      gap: 8px;
    }
    .ways button {
      gap: 2px;
      padding: 10px 14px;
    }
  }
</style>
