// Keeps the reader's place while the page changes under them. Whatever can move has an id, by which it is found again.

const opened = new Map();

/** Runs `update`, which makes the document look like `page`. */
export function keepingPlace(page, update) {
  const held = document.activeElement.closest('.row');
  if (held && !page.getElementById(held.id)) keepDeparted(held, page);
  keepOpen(page);

  const restorers = [rememberFields(), rememberFocus(), rememberScroll(held)];
  update();
  for (const restore of restorers) restore();
}

/** Back loads the page anew, so what was open and how far it was scrolled are kept in its entry in the history. */
export function returnToPlace() {
  const { sections = [], top } = history.state ?? {};
  for (const [id, open] of sections) document.getElementById(id)?.toggleAttribute('open', open);
  if (top !== undefined) scrollTo(0, top);
  const note = () => {
    const now = [...document.querySelectorAll('details')].map(({ id, open }) => [id, open]);
    history.replaceState({ sections: now, top: scrollY }, '');
  };
  for (const event of ['click', 'toggle', 'scrollend']) document.addEventListener(event, note, true);
}

/** A row that has left this page of its list stays, marked, for as long as it has the focus. */
function keepDeparted(row, page) {
  const copy = graft(row, page.importNode(row, true), page);
  copy.classList.add('departed');
}

function graft(original, copy, page) {
  const above = original.parentElement;
  const parent = page.getElementById(above.id) ?? graft(above, page.importNode(above), page);
  const siblings = [...above.children];
  const next = siblings
    .slice(siblings.indexOf(original) + 1)
    .map(({ id }) => page.getElementById(id))
    .find((sibling) => sibling?.parentElement === parent);
  return parent.insertBefore(copy, next ?? null);
}

/** A section is remembered even while it is empty, and so absent. */
function keepOpen(page) {
  for (const { id, open } of document.querySelectorAll('details')) opened.set(id, open);
  for (const section of page.querySelectorAll('details'))
    section.open = opened.get(section.id) ?? section.open;
}

function rememberFields() {
  const values = [...document.querySelectorAll('input[id], select[id]')].map(({ id, value }) => [id, value]);
  return () => {
    for (const [id, value] of values) {
      const field = document.getElementById(id);
      if (field && field.value !== value) field.value = value;
      if (field?.selectedIndex === -1) field.selectedIndex = 0;
    }
  };
}

function rememberFocus() {
  const { id } = document.activeElement;
  return () => {
    if (document.activeElement.id !== id) document.getElementById(id)?.focus({ preventScroll: true });
  };
}

/**
 * The row with the focus stays where it is on the screen. If none has it, most of what the reader sees does:
 * a browser's own anchoring follows one row, even to another end of the list.
 */
function rememberScroll(held) {
  const inView = (elements) =>
    elements
      .filter((element) => element.checkVisibility())
      .map((element) => ({ id: element.id, box: element.getBoundingClientRect() }))
      .filter(({ box }) => box.bottom > 0 && box.top < innerHeight);
  const parts = [
    ...document.querySelectorAll('.row, main :is(section, details):not(:has(.row)), summary, footer'),
  ];
  const anchors = [inView(held ? [held] : []), inView(parts)].find((some) => some.length > 0) ?? [];
  const from = scrollY;
  return () => {
    // At the top the reader is watching for what comes first.
    if (from === 0) return;
    const heights = new Map();
    for (const { id, box } of anchors) {
      const moved = Math.round(document.getElementById(id)?.getBoundingClientRect().top - box.top);
      const height = Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
      if (Number.isFinite(moved)) heights.set(moved, (heights.get(moved) ?? 0) + height);
    }
    const [[shift] = [0]] = [...heights].sort((a, b) => b[1] - a[1] || Math.abs(a[0]) - Math.abs(b[0]));
    if (Math.abs(shift) >= 1) scrollBy(0, shift);
  };
}
