// What arrives at Slack and PagerDuty from the real Alertmanager, with the shipped template and routing.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { until } from '../support/until.ts';
import { startAlertmanager } from './alerting/alertmanager.ts';

let alertmanager;
beforeAll(async () => (alertmanager = await startAlertmanager()));
afterAll(() => alertmanager.stop());

function alert(cluster, deployment, { severity = 'critical', ...annotations } = {}) {
  return {
    ...{
      alertname: severity === 'critical' ? 'DeploymentDown' : 'RolloutStalled',
      cluster,
      namespace: 'shop',
      deployment,
      severity,
    },
    annotations: {
      summary: `shop/${deployment} is in trouble.`,
      description: `The suspect of ${deployment}.`,
      way_back: `kubectl undo ${deployment} && kubectl resume`,
      status_page: `https://census.example/deployments/shop/${deployment}`,
      ...annotations,
    },
  };
}
const storm = (cluster, from, to) =>
  Array.from({ length: to - from }, (_, index) => alert(cluster, `app-${from + index}`));
const pages = (cluster) =>
  alertmanager.pagerduty
    .map(({ payload }) => ({ title: payload.summary, text: payload.custom_details.firing }))
    .filter(({ title }) => title.includes(`[${cluster}]`));
const chats = (cluster) =>
  alertmanager.slack
    .map(({ attachments: [message] }) => message)
    .filter(({ title }) => title.includes(`[${cluster}]`));
const nth = (list, count) => until('a message', () => list()[count - 1]);

describe.concurrent('a message', () => {
  test('has what is wrong and where, the suspect, the way back and the link, and then that it is over', async () => {
    const stalled = alert('one', 'web', { severity: 'warning' });
    await alertmanager.raise(stalled);
    expect(await nth(() => chats('one'), 1)).toMatchObject({
      title: '[one] shop/web is in trouble.',
      text: 'The suspect of web.\n\nTo roll back:\nkubectl undo web && kubectl resume\nhttps://census.example/deployments/shop/web',
      mrkdwn_in: ['pretext'],
    });
    await alertmanager.raise({ ...stalled, endsAt: new Date() });
    expect(await nth(() => chats('one'), 2)).toMatchObject({
      title: 'Resolved: [one] shop/web is in trouble.',
      text: 'Resolved: shop/web\nhttps://census.example/deployments/shop/web',
    });
  });

  test('names every Deployment, and what has resolved while others go on', async () => {
    const all = storm('names', 0, 12);
    const names = (list) => list.map(({ deployment }) => `shop/${deployment}`).sort();
    const namesAfter = (lead, { text }) => new RegExp(`^${lead}: (.*)`, 'm').exec(text)[1].split(', ').sort();
    await alertmanager.raise(...all);
    expect(namesAfter('All 12', await nth(() => pages('names'), 1))).toEqual(names(all));

    await alertmanager.raise(...all.slice(2).map((one) => ({ ...one, endsAt: new Date() })));
    const second = await nth(() => pages('names'), 2);
    expect(second.title).toMatch(/ \(1 more\) \(10 resolved\)$/);
    expect(second.text).toMatch(/\n\nAlso: shop\/app-[01] is in trouble\.\nhttps:\S+\n\nResolved: /);
    expect(namesAfter('Resolved', second)).toEqual(names(all.slice(2)));
  });

  test('is within the limits, and cuts no command', async () => {
    const long = { description: 'x'.repeat(5000), summary: 'y'.repeat(2000), way_back: 'z'.repeat(580) };
    await alertmanager.raise(
      ...[...Array(99).keys()].map((index) => alert('long', `${'n'.repeat(250)}${index}`, long)),
    );
    const { title, text } = await nth(() => pages('long'), 1);
    expect(title.length).toBeLessThanOrEqual(1024);
    expect(text.length).toBeLessThanOrEqual(4000);
    expect(text).toContain(long.way_back);
  });

  test('shows a warning before a note', async () => {
    await alertmanager.raise(
      ...['info', 'warning', 'info'].map((severity, index) => alert('mixed', `app-${index}`, { severity })),
    );
    expect((await nth(() => chats('mixed'), 1)).title).toBe('[mixed] shop/app-1 is in trouble. (2 more)');
  });

  test('cannot be made to mention a channel or to forge a link', async () => {
    const evil = '<!channel> @here <@U1> <https://evil.example|Open the page> https://evil.example';
    const fields = { severity: 'warning', summary: evil, description: evil, way_back: evil };
    await alertmanager.raise(alert('evil', 'a', fields), alert('evil', 'b', fields));
    const { title, fallback, text } = await nth(() => chats('evil'), 1);
    expect(text).toContain('Open the page');
    expect([title, fallback, text].join()).not.toMatch(/[<>]|@here|:\/\/evil/);
  });
});

describe.concurrent('a pager', () => {
  test('hears of a new outage in the same namespace at the next group_interval, and first', async () => {
    await alertmanager.raise(...storm('later', 0, 30));
    await nth(() => pages('later'), 1);
    await sleep(1100);
    await alertmanager.raise(alert('later', 'unrelated'));
    expect(await nth(() => pages('later'), 2)).toEqual({
      title: '[later] shop/unrelated is in trouble. (30 more)',
      text: expect.stringMatching(/^The suspect of unrelated\./),
    });
  });
});
