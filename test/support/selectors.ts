import { parseSelector, selects } from '../../src/model/selector.ts';

/** Whether the API server would put an object into the list with this query. */
export function selectedBy(query) {
  const selector = query.has('labelSelector') ? parseSelector(query.get('labelSelector')) : [];
  const name = query.get('fieldSelector')?.replace('metadata.name=', '');
  return ({ metadata }) => (!name || metadata.name === name) && selects(selector, metadata.labels ?? {});
}
