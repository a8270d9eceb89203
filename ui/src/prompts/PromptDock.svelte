<!-- Shows open prompts one at a time, on every page. It covers nothing and never takes the keyboard. -->
<script lang="ts">
  import { Lazy } from '../kit';
  import { app } from '../state/app.svelte';

  const loadDialog = () => import('./PromptDialog.svelte');
  let chosen = $state<string>();
  const index = $derived(
    Math.max(
      0,
      app.prompts.findIndex(({ prompt }) => prompt === chosen),
    ),
  );
  const prompt = $derived(app.prompts[index]);
  const next = () => (chosen = app.prompts[(index + 1) % app.prompts.length]?.prompt);
</script>

{#if prompt}
  <div class="dock">
    {#key prompt.prompt}<Lazy
        load={loadDialog}
        props={{ prompt, position: index + 1, onnext: next, focused: prompt.prompt === chosen }}
      />{/key}
  </div>
{/if}

<style>
  /* Above the panels, so that no prompt goes unseen. */
  .dock {
    z-index: 11;
    display: flex;
    flex: 0 1 auto;
    justify-content: center;
    min-height: 0;
    max-height: 62%;
    padding: 0 20px 10px;
    pointer-events: none;
  }
</style>
