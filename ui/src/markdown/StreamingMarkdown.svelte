<!-- Markdown that is still arriving. Only its short tail is parsed and laid out again, and only while it is in view. -->
<script lang="ts">
  import type { Stream } from '../state/stream';
  import { drawSoon } from './pace';
  import { element, render } from './render';
  import { Splitter } from './splitter';

  let { stream }: { stream: Stream } = $props();
  const BLOCKS_PER_GROUP = 30;
  /** A burst of text is drawn over several frames. */
  const MOST_AT_ONCE = 6000;

  function follow(root: HTMLElement) {
    const splitter = new Splitter();
    const tail = element('div');
    let group: HTMLElement | undefined;
    let undrawn = '';
    let inView = true;
    root.replaceChildren(tail);

    function draw() {
      if (!undrawn || !inView) return;
      const blocks = splitter.push(undrawn.slice(0, MOST_AT_ONCE));
      undrawn = undrawn.slice(MOST_AT_ONCE);
      if (blocks.settled.length) {
        if (!group || group.childElementCount >= BLOCKS_PER_GROUP) {
          group = root.insertBefore(element('div', [], { className: 'settled' }), tail);
        }
        group.append(render(blocks.settled));
      }
      tail.replaceChildren(render(blocks.tail));
      if (undrawn) drawSoon(draw);
    }

    const observer = new IntersectionObserver((entries) => {
      inView = entries.at(-1)?.isIntersecting ?? inView;
      if (inView) drawSoon(draw);
    });
    observer.observe(root);
    const stop = stream.read((more) => {
      undrawn += more;
      if (inView) drawSoon(draw);
    });
    return () => {
      inView = false;
      observer.disconnect();
      stop();
    };
  }
</script>

<div class="prose" {@attach follow}></div>

<style>
  div {
    min-height: 1.65em;
  }
</style>
