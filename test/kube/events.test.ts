import { expect, test } from 'vitest';
import { fileSource } from '../../src/kube/file/file-source.ts';
import { apiServer, sendJson, sendStatus } from '../support/api-server.ts';
import { family } from '../support/objects.ts';
import { sourceOf } from '../support/source.ts';

const { signal } = new AbortController();
const at = (second) => `2030-01-01T00:00:0${second}Z`;
const event = (reason, uid, more) => ({
  ...{ apiVersion: 'v1', kind: 'Event', metadata: { name: reason, namespace: 'shop' }, reason },
  involvedObject: { kind: 'Pod', name: 'web-1', uid, fieldPath: 'spec.containers{web}' },
  ...{ type: 'Warning', lastTimestamp: null, eventTime: null, ...more },
});
const EVENTS = [
  event('FailedMount', 'new', { lastTimestamp: at(1), message: 'x'.repeat(9000) }),
  event('Unhealthy', 'new', { eventTime: at(0), series: { lastObservedTime: at(4) } }),
  event('Pulled', 'new', { type: 'Normal', eventTime: at(2) }),
  event('BackOff', 'old'),
];
const POD = { kind: 'Pod', name: 'web-1' };
const NARROW = { ...POD, uid: 'new', warningsOnly: true };

test('a dump gives the Events that are asked for, newest first', async () => {
  const { folder } = await apiServer([]);
  const sourceWith = (items) => {
    const path = folder.write(`${items.length}.json`, JSON.stringify({ kind: 'List', items }));
    return fileSource([path], null, () => {}, true);
  };
  const objects = family({ version: 'a', sets: { a: [4] } });
  const reasons = async (namespace, about) =>
    (await sourceWith([...objects, ...EVENTS]).events(namespace, about, signal)).map(({ reason }) => reason);
  expect(await reasons('shop', POD)).toEqual(['Unhealthy', 'Pulled', 'FailedMount', 'BackOff']);
  expect(await reasons('shop', NARROW)).toEqual(['Unhealthy', 'FailedMount']);
  expect(await reasons('bank', POD)).toEqual([]);
  await expect(sourceWith(objects).events('shop', POD, signal)).rejects.toThrow('has no Events');
});

test('a cluster is asked by field selector, and a refusal says what to grant', async () => {
  const api = await apiServer([]);
  const source = await sourceOf(api);
  api.intercept = () => (response, list) => sendJson(response, 200, { ...list, items: EVENTS.slice(0, 1) });
  expect(await source.events('shop', NARROW, signal)).toMatchObject([
    {
      isWarning: true,
      message: expect.stringMatching(/^x{1023}…$/),
      about: { uid: 'new', fieldPath: 'spec.containers{web}' },
      at: Date.parse(at(1)),
    },
  ]);
  expect(api.calls[0].query.get('fieldSelector')).toBe(
    'involvedObject.kind=Pod,involvedObject.name=web-1,involvedObject.uid=new,type=Warning',
  );
  api.intercept = () => (response) => sendStatus(response, 403);
  await expect(source.events('shop', POD, signal)).rejects.toMatchObject({
    reason: 'forbidden',
    remedy: expect.stringMatching(/events\.enabled.*create role rollout-census-events .*--resource=events /),
  });
});
