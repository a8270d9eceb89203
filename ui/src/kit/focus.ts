/**
 * Keeps the keyboard's place in an area when the control that had it is removed. The focus goes to what was around
 * that control, and never to another control, which a second press of Enter would set off.
 */
export function holdFocus(area: HTMLElement) {
  let trail: HTMLElement[] = [];

  const observer = new MutationObserver(() => {
    if (trail[0]?.isConnected) return;
    observer.disconnect();
    const around = trail.find((node) => node.isConnected);
    if (!around || document.activeElement !== document.body) return;
    if (!around.hasAttribute('tabindex')) around.tabIndex = -1;
    around.focus({ preventScroll: true });
  });

  function enter(event: FocusEvent) {
    trail = event.composedPath().filter((node) => node instanceof HTMLElement);
    observer.observe(area, { childList: true, subtree: true });
  }

  area.addEventListener('focusin', enter);
  return () => {
    area.removeEventListener('focusin', enter);
    observer.disconnect();
  };
}

export const takeFocus = (node: HTMLElement) => node.focus();
