<script lang="ts">
  import UserRound from '@lucide/svelte/icons/user-round';
  import type { Member } from '../protocol';

  let { member, size = 32 }: { member: Member | undefined; size?: number } = $props();
  // As an image, an SVG can run no script and load nothing.
  const source = $derived(member?.avatar && `data:image/svg+xml,${encodeURIComponent(member.avatar)}`);
</script>

<span style:width="{size}px" style:height="{size}px">
  {#if source}
    <img src={source} alt="" width={size} height={size} draggable="false" />
  {:else}
    <UserRound size={size * 0.55} aria-hidden="true" />
  {/if}
</span>

<style>
  span {
    display: inline-grid;
    flex: none;
    place-items: center;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
  }
  img {
    border-radius: 50%;
  }
</style>
