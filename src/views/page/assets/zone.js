// The server writes times in UTC. This puts them in the reader's zone, and keeps UTC in each one's title.

const CLOCK = {
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
};

export function clockOf(time, more) {
  return new Date(time).toLocaleString(undefined, { ...CLOCK, ...more });
}

export function inReadersZone(page) {
  for (const time of page.querySelectorAll('time.clock'))
    time.textContent = clockOf(time.dateTime, time.matches('.year') && { year: 'numeric' });
  for (const field of page.querySelectorAll('input[data-utc]')) {
    const at = new Date(field.dataset.utc);
    const local = new Date(at - at.getTimezoneOffset() * 60_000);
    if (!Number.isNaN(Number(at))) field.defaultValue = local.toISOString().slice(0, 16);
  }
  page.getElementById('zone')?.replaceChildren(Intl.DateTimeFormat().resolvedOptions().timeZone);
}

// The URL holds UTC, so that a link means the same to everyone. A field shows minutes, and keeps a link's seconds until it is edited.
document.addEventListener(
  'formdata',
  ({ target, formData }) => {
    for (const { name, value, defaultValue, dataset } of target.querySelectorAll('input[data-utc]'))
      if (value)
        formData.set(
          name,
          value === defaultValue ? dataset.utc : `${new Date(value).toISOString().slice(0, 16)}Z`,
        );
  },
  true,
);
