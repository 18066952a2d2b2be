// Says why a Deployment is not in the census. Only a current, whole read can show that it does not exist.
import { statusOf } from '../../refresh/snapshot.js';
import { within, type PageContext } from './context.js';
import { isBehind } from './freshness.js';
import { messagePage, type Page } from './layout.js';

export function missingPage(everywhere: PageContext, namespace: string, name: string): Page {
  const context = within(everywhere, [namespace]);
  const scope = statusOf(context.snapshot, namespace);
  const answer = (status: number, title: string, why: string): Page =>
    messagePage(context, status, `${title} ${namespace}/${name}`, why);
  if (!scope) return answer(404, 'No data on', `This exporter does not read namespace ${namespace}.`);
  if (scope.malformed.some((object) => object.kind === 'Deployment' && object.name === name))
    return answer(
      503,
      'Cannot understand',
      'It exists, but is malformed, so nothing is known of its rollout.',
    );
  if (isBehind(context, scope))
    return answer(503, 'No data on', 'Its namespace cannot be read at the moment, so it may well exist.');
  if (scope.malformed.some((object) => object.name === null))
    return answer(503, 'No data on', 'It may be an object that could not be understood.');
  return answer(
    404,
    'No Deployment',
    "It may have been deleted, be misspelt, or be left out by the exporter's --selector.",
  );
}
