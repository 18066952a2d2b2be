// Plays a story through the real census, stall clock and exposition, and gives promtool's input series.
import { createMonitor, refreshAll } from '../../../src/refresh/monitor.ts';
import { flattenTemplate } from '../../../src/kube/decode/flatten.ts';
import { dumpOf, templateKey } from '../../../src/kube/file/documents.ts';
import { objectsOf as objectsInText } from '../../../src/kube/file/objects.ts';
import { podsOf, ReadError } from '../../../src/kube/source.ts';
import { parseMetrics } from '../../support/client.ts';
import { renderSnapshot } from '../../support/follow.ts';
import { EPOCH, listOf } from '../../support/objects.ts';
import { objectsOf } from './states.ts';

/** In minutes: the refresh, scrape and evaluation intervals. */
export const STEP = 0.5;
/** Minute 0 is the incident, and the series begin this much earlier. */
export const LEAD = 5;
/** The worst timing: each scrape just misses a refresh, and each evaluation just misses a scrape. */
const LAG = 2 * STEP;
const LABEL_KEYS = ['team', 'tier'];

const within = (minute, [from, to]) => minute > from && minute <= to;

/**
 * `story` is `[minute, moment]` pairs; each change just misses a refresh too. `replay` may stand in for it, with the
 * `itemsAt` a minute and the `epoch` of minute 0 on the API server's clock, which is years from Prometheus's.
 * An exporter is a process that `runs` between two minutes, is `refused` or `hangs` between two others, is
 * `unscraped` likewise, lists some minutes `early`, and has `target` labels and `settings`.
 */
export async function scrapesOf({ story, replay, recorded, exporters = [{}], minutes = 30 }) {
  const steps = (LEAD + minutes) / STEP + 1;
  const series = new Map();
  for (const [index, exporter] of exporters.entries()) {
    const {
      runs = [-Infinity, Infinity],
      hangs = [],
      unscraped = [],
      scopes = ['*'],
      early = 0,
      settings,
    } = exporter;
    const target = {
      job: 'rollout-census',
      namespace: 'monitoring',
      instance: `10.0.0.${index}:10180`,
      pod: `rollout-census-${index}`,
      ...exporter.target,
    };
    let minute;
    const now = () => (LEAD + minute - early) * 60_000;
    const monitor = createMonitor({
      source: sourceOf(replay ?? replayOf(exporter.story ?? story, recorded), exporter, () => minute - early),
      scopes,
      stallAfter: 600_000,
      maxAge: 900_000,
      clocks: { wall: now, steady: now },
      ...settings,
    });

    for (let step = LAG / STEP; step < steps; step++) {
      minute = step * STEP - LEAD - LAG;
      if (!within(minute, runs)) continue;
      if (!within(minute, hangs)) await refreshAll(monitor, new AbortController().signal);
      const text = renderSnapshot(monitor.snapshot(), { labelKeys: LABEL_KEYS, ...settings });
      for (const { name, labels, value } of within(minute, unscraped) ? [] : parseMetrics(text)) {
        const key = selectorOf(name, { ...target, ...labels });
        if (!series.has(key))
          series.set(key, { labels: { ...target, ...labels }, values: Array(steps).fill(null) });
        series.get(key).values[step] = value;
      }
    }
  }
  return series;
}

function replayOf(story, recorded) {
  const timeline = objectsOf(story, { recorded });
  return { epoch: EPOCH, itemsAt: (minute) => timeline.findLast(([from]) => from < minute)[1] };
}

function sourceOf({ epoch, itemsAt }, { refused = [], podsRefused = [], behind = 0 }, minute) {
  const refusal = new ReadError('forbidden', 'Refused.', '');
  let dump;
  return {
    live: true,
    async read(scope) {
      if (scope === 'private' || within(minute(), refused)) throw refusal;
      const items = itemsAt(minute() - behind).filter(({ metadata }) =>
        ['*', metadata.namespace].includes(scope),
      );
      dump = dumpOf(objectsInText(listOf(items)), true);
      return { ...dump.listing, clockOffset: epoch - LEAD * 60_000 };
    },
    async pods(_, sets) {
      if (within(minute(), podsRefused)) throw refusal;
      return { pods: podsOf(sets, dump.pods, []), cutShort: false };
    },
    async tryPods() {
      if (within(minute(), podsRefused)) throw refusal;
    },
    templates: (_, wanted) =>
      wanted
        .map((object) => dump.templates.get(templateKey(object.kind, object)))
        .map((template) => (template ? flattenTemplate(template) : null)),
  };
}

export function inputOf(series) {
  return [...series].map(([key, { values }]) => ({ series: key, values: values.map(notation).join(' ') }));
}

export function selectorOf(name, labels) {
  return `${name}{${Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`)}}`;
}

/** Prometheus marks a series stale at the first scrape that lacks it. */
function notation(value, step, values) {
  return value ?? (step > 0 && values[step - 1] !== null ? 'stale' : '_');
}
