<!-- Markdown that is still arriving. Only its short tail is parsed and laid out again. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Stream } from '../state/stream';
  import { element, render } from './render';
  import { Splitter } from './splitter';

  let { stream }: { stream: Stream } = $props();
  const BLOCKS_PER_GROUP = 30;

  function follow(root: HTMLElement) {
    const splitter = new Splitter();
    const tail = element('div');
    let group: HTMLElement | undefined;
    root.replaceChildren(tail);

    function show(more: string) {
      const blocks = splitter.push(more);
      if (blocks.settled.length) {
        if (!group || group.childElementCount >= BLOCKS_PER_GROUP) {
          group = root.insertBefore(element('div', [], { className: 'settled' }), tail);
        }
        group.append(render(blocks.settled));
      }
      tail.replaceChildren(render(blocks.tail));
    }
    return stream.read((more) => untrack(() => show(more)));
  }
</script>

<div class="prose" {@attach follow}></div>
