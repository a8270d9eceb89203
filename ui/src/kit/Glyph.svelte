<!-- Draws Lucide's icons in place of its own component, which builds every path as reactive state and slows the start. -->
<script lang="ts">
  import type { SVGAttributes } from 'svelte/elements';

  type Shape = [tag: string, attributes: Record<string, string>];
  type Props = SVGAttributes<SVGElement> & {
    icon: { name: string; node: Shape[] };
    size?: number;
    strokeWidth?: number;
  };
  let { icon, size = 24, strokeWidth = 2, color = 'currentColor', 'aria-label': label }: Props = $props();

  function draw(svg: SVGElement) {
    for (const [tag, attributes] of icon.node) {
      const shape = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
      for (const name in attributes) shape.setAttribute(name, attributes[name]!);
    }
    return () => svg.replaceChildren();
  }
</script>

<svg
  class="lucide-{icon.name}"
  width={size}
  height={size}
  viewBox="0 0 24 24"
  fill="none"
  stroke={color}
  stroke-width={strokeWidth}
  stroke-linecap="round"
  stroke-linejoin="round"
  role="img"
  aria-label={label}
  aria-hidden={!label}
  {@attach draw}
></svg>
