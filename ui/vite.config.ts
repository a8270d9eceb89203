import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [svelte()],
  resolve: {
    // Each of Lucide's icons imports its component by this path.
    alias: { '../Icon.svelte': `${import.meta.dirname}/src/kit/Glyph.svelte` },
  },
  build: {
    target: ['es2022', 'safari16.4'],
    // The content security policy allows no font from a data URL.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { pluginTimings: false },
      // So that importing one part of the kit does not bring all of it, with the Markdown parser, into the start.
      treeshake: { moduleSideEffects: [{ test: /\/src\/(kit|markdown)\/[\w.]+$/, sideEffects: false }] },
    },
  },
});
