// Keeps the page current by patching it in place, and says so when it cannot.
import './controls.js';
import { Idiomorph } from './idiomorph.js';
import { keepingPlace, returnToPlace } from './place.js';
import { clockOf, inReadersZone } from './zone.js';

const REFRESH_MS = 3000;
const TIMEOUT_MS = 10_000;
/** Long enough to copy something before a red line moves it down the screen. */
const TIME_TO_COPY_MS = 10_000;
const SELECTED = 'Not updating while text is selected: click elsewhere to go on.';
const UNREACHABLE = 'Cannot reach the exporter.';
const STARTING = 'The exporter has restarted, and is reading the cluster.';
const SIGN_IN = 'You need to sign in again: reload the page.';
const REFUSALS = {
  401: SIGN_IN,
  403: 'You are no longer allowed to see this page (HTTP 403).',
  502: UNREACHABLE,
  503: UNREACHABLE,
  504: UNREACHABLE,
};

let shownAt = Date.now();

const isStarting = (page) => page.getElementById('live')?.dataset.starting === 'true';

/** The page as it is now, or a sentence on why there is none. */
async function fetchPage() {
  // Without the user name and password that a link may carry, which fetch refuses.
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: { 'x-requested-with': 'rollout-census' },
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const page = new DOMParser().parseFromString(await response.text(), 'text/html');
  // A new process has nothing to show yet, and its short page would lose the reader's place.
  if (isStarting(page) && !isStarting(document)) return { problem: STARTING };
  if (page.getElementById('live')) return { page };
  // The exporter never redirects, so this and any other page are a gateway's login.
  if (response.ok || response.type === 'opaqueredirect') return { problem: SIGN_IN };
  return { problem: REFUSALS[response.status] ?? `The update failed with HTTP ${response.status}.` };
}

function show(page) {
  page.querySelector('noscript')?.remove();
  inReadersZone(page);
  keepingPlace(page, () =>
    Idiomorph.morph(document.getElementById('live'), page.getElementById('live'), {
      callbacks: { beforeNodeMorphed: (old, fresh) => !old.isEqualNode(fresh) && !old.matches?.('.copy') },
    }),
  );
  document.title = page.title;
  shownAt = Date.now();
}

/** Takes back every claim that the page is current. The rest is not touched, so text stays selected. */
function withdraw(problem) {
  const live = document.getElementById('live');
  const { read } = live.dataset;
  const age =
    read && ` What you see is from ${clockOf(read, { second: '2-digit' })}, and may no longer be true.`;
  document.title = '(!) Not updating · rollout-census';
  keepingPlace(document, () => {
    live.className = 'offline';
    say('#alarm', problem + age);
    say('.forecast', 'Not known, as the data is old');
    say('.freshness', 'Old data');
    say('h1.overall', 'Cannot tell whether all is well');
  });
}

/** A screen reader would read out the alarm each time that it was written. */
function say(selector, text) {
  const element = document.querySelector(selector);
  if (element && element.textContent !== text) element.textContent = text;
}

async function keepFresh() {
  const { page, problem } = await fetchPage().catch(() => ({ problem: UNREACHABLE }));
  setTimeout(keepFresh, REFRESH_MS);
  if (problem) withdraw(problem);
  else if (getSelection().isCollapsed) show(page);
  else if (Date.now() - shownAt > TIME_TO_COPY_MS) withdraw(SELECTED);
}

document.documentElement.classList.add('scripted');
inReadersZone(document);
returnToPlace();
setTimeout(keepFresh, REFRESH_MS);
