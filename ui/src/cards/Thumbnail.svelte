<script lang="ts" module>
  /** Pictures are reduced one at a time, so that fifty of them leave a core for the window. */
  let queue: Promise<unknown> = Promise.resolve();
</script>

<script lang="ts">
  import { call } from '../bridge';
  import { format } from '../kit';

  let { ticket, path, onclick }: { ticket: string; path: string; onclick: () => void } = $props();
  let source = $state<string>();

  function readWhenSeen(button: HTMLElement) {
    const read = async () => button.isConnected && (source = await call('thumbnail', { ticket, path }));
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      // A picture that cannot be drawn keeps its name, and the reason shows when it is enlarged.
      queue = queue.then(read).catch(() => {});
    });
    observer.observe(button);
    return () => observer.disconnect();
  }
</script>

<button {onclick} {@attach readWhenSeen}>
  <span class="thumbnail">
    {#if source}<img src={source} alt="" draggable="false" />{/if}
  </span>
  <span class="name clip muted">{format.fileName(path)}</span>
</button>

<style>
  button {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--sunken);
  }
  button:hover {
    border-color: var(--accent);
  }
  span,
  img {
    display: block;
    width: 100%;
  }
  .thumbnail {
    aspect-ratio: 4 / 3;
    contain: size;
  }
  img {
    height: 100%;
    object-fit: scale-down;
  }
  .name {
    padding: 3px 8px;
    font-size: 12px;
  }
</style>
