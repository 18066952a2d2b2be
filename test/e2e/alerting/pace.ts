// The shipped waits pass 30 times faster, unless ALERTS_REAL_TIME is set.
const SECONDS_IN_A_MINUTE = process.env.ALERTS_REAL_TIME ? 60 : 2;
const MINUTES_IN = { s: 1 / 60, m: 1, h: 60, d: 1440 };

/** In milliseconds. */
export const minutes = (count) => Math.round(count * SECONDS_IN_A_MINUTE * 1000);

/** A configuration of Prometheus or Alertmanager, with every duration and every `N * 60` at that pace. */
export function paced(config) {
  return JSON.parse(JSON.stringify(config), (key, value) => {
    if (key === 'expr') return value.replaceAll(' * 60', ` * ${SECONDS_IN_A_MINUTE}`);
    const [, count, unit] = (typeof value === 'string' && /^(\d+)([smhd])$/.exec(value)) || [];
    return unit ? `${minutes(count * MINUTES_IN[unit])}ms` : value;
  });
}
