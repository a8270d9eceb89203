<!-- Shows open prompts one at a time, on every page. It covers nothing and never takes the keyboard. -->
<script lang="ts">
  import { tick } from 'svelte';
  import { app } from '../state/app.svelte';
  import PromptDialog from './PromptDialog.svelte';

  let chosen = $state<string>();
  const index = $derived(
    Math.max(
      0,
      app.prompts.findIndex(({ prompt }) => prompt === chosen),
    ),
  );
  const prompt = $derived(app.prompts[index]);

  async function next() {
    chosen = app.prompts[index + 1]?.prompt;
    await tick();
    document.getElementById('prompt')?.focus();
  }
</script>

{#if prompt}
  <div class="dock">
    {#key prompt.prompt}<PromptDialog {prompt} position={index + 1} onnext={next} />{/key}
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
