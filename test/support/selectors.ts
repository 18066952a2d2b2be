import { parseSelector, selects } from '../../src/model/selector.ts';

/** Whether the API server would put an object into the list with this query. */
export function selectedBy(query) {
  const selector = query.has('labelSelector') ? parseSelector(query.get('labelSelector')) : [];
  const fields =
    query
      .get('fieldSelector')
      ?.split(/,(?=[\w.]+!?=)/)
      .filter(Boolean) ?? [];
  return (item) => fields.every((term) => holds(term, item)) && selects(selector, item.metadata.labels ?? {});
}

/** A term is such as `metadata.name=web`, `involvedObject.kind=Pod` or `type!=Normal`. */
function holds(term, item) {
  const [, path, operator, value] = /^([\w.]+)(!=|==?)(.*)$/s.exec(term);
  const actual = path.split('.').reduce((parent, key) => parent?.[key], item) ?? '';
  return (actual === value) === (operator !== '!=');
}
