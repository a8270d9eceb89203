<!-- The frame of what the assistant says. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { Avatar, local } from '../kit';
  import { app } from '../state/app.svelte';

  let { children }: { children: Snippet } = $props();
</script>

<div class="voice">
  <span class="face"><Avatar member={app.team.assistant} size={28} /></span>
  <span class="screen-reader">{local(app.team.assistant.name)}:</span>
  {@render children()}
</div>

<style>
  .voice {
    position: relative;
    min-height: 28px;
    padding: 2px 0 0 40px;
    font-size: 14.5px;
  }
  .face {
    position: absolute;
    top: 0;
    left: 0;
    display: flex;
  }
</style>
