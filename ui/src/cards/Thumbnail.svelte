<script lang="ts" module>
  /** Pictures are read one at a time, so that fifty of them never hold up a keystroke. */
  let queue: Promise<unknown> = Promise.resolve();
</script>

<script lang="ts">
  import { call } from '../bridge';
  import { format } from '../kit';

  let { ticket, path, onclick }: { ticket: string; path: string; onclick: () => void } = $props();
  const [WIDTH, HEIGHT] = [280, 210];

  /** Keeps a small copy and lets the picture go. */
  async function draw(canvas: HTMLCanvasElement) {
    const preview = canvas.isConnected && (await call('preview', { ticket, path }));
    if (!preview || preview.kind !== 'image') return;
    const image = Object.assign(new Image(), { src: preview.data_url });
    await image.decode();
    const scale = Math.min(WIDTH / image.width, HEIGHT / image.height);
    const [width, height] = [image.width * scale, image.height * scale];
    canvas.getContext('2d')?.drawImage(image, (WIDTH - width) / 2, (HEIGHT - height) / 2, width, height);
  }

  function drawWhenSeen(canvas: HTMLCanvasElement) {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      // A picture that cannot be drawn keeps its name, and the reason shows when it is enlarged.
      queue = queue.then(() => draw(canvas)).catch(() => {});
    });
    observer.observe(canvas);
    return () => observer.disconnect();
  }
</script>

<button {onclick}>
  <canvas width={WIDTH} height={HEIGHT} {@attach drawWhenSeen}></canvas>
  <span class="clip muted">{format.fileName(path)}</span>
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
  canvas,
  span {
    display: block;
    width: 100%;
  }
  span {
    padding: 3px 8px;
    font-size: 12px;
  }
</style>
