/** Where a panel lies over the page, as Panel.svelte's styles have it. */
export const PANEL_COVERS = '(max-width: 1100px)';

class Navigation {
  /** `chat`, `settings`, or the id of one of the registry's pages. */
  page = $state('chat');
  /** Where on that page: a settings section, or a member of the team. */
  part = $state<string | null>(null);
  panel = $state<'activity' | 'debug' | null>(null);
  /** Whether the sidebar is drawn over a window too narrow to keep it beside the page. */
  drawer = $state(false);

  go(page: string, part: string | null = null) {
    this.page = page;
    this.part = part;
    this.drawer = false;
    if (matchMedia(PANEL_COVERS).matches) this.panel = null;
  }

  toggle(panel: 'activity' | 'debug') {
    this.panel = this.panel === panel ? null : panel;
  }
}

export const navigation = new Navigation();
