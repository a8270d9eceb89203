// Text can arrive faster than it can be drawn. Drawing gets a fixed share of the time, and typing the rest.
const SHORTEST_REST_MS = 40;
const LONGEST_REST_MS = 500;
const REST_PER_WORK = 4;

const due = new Set<() => void>();
let pending = false;

/** Runs `draw` once in a coming frame, however often it is asked for until then. A hidden window draws nothing. */
export function drawSoon(draw: () => void) {
  due.add(draw);
  if (!pending) requestFrame();
}

function requestFrame() {
  pending = due.size > 0;
  if (!pending) return;
  requestAnimationFrame(() => {
    const startedAt = performance.now();
    // A timer set now fires once the frame has been laid out and painted.
    setTimeout(() => {
      const rest = REST_PER_WORK * (performance.now() - startedAt);
      setTimeout(requestFrame, Math.min(Math.max(rest, SHORTEST_REST_MS), LONGEST_REST_MS));
    });
    const draws = [...due];
    due.clear();
    for (const draw of draws) draw();
  });
}
