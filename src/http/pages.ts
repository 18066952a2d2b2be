// The routes that answer in HTML.
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Snapshot } from '../refresh/snapshot.js';
import { loadAssets } from '../views/page/assets.js';
import type { PageContext } from '../views/page/context.js';
import { deploymentPage } from '../views/page/deployment-page.js';
import { html } from '../views/page/html.js';
import { messagePage } from '../views/page/layout.js';
import { listPage } from '../views/page/list-page.js';
import { missingPage } from '../views/page/missing-page.js';
import { rolloutsPage } from '../views/page/rollouts-page.js';
import { prefixOf, queryOf, rootFrom } from './address.js';

export interface PageSite extends Pick<PageContext, 'oldAfter' | 'fromFile' | 'labelKeys'> {
  snapshot: () => Snapshot;
  externalUrl?: URL | undefined;
}

const SIGNPOST = html`A Deployment is at <code>deployments/NAMESPACE/NAME</code>, recent rollouts at
  <code>rollouts</code>, the metrics at <code>metrics</code> and the JSON at <code>api/v1/census</code>.
  Behind a proxy that adds a path, set <code>--web.external-url</code>.`;

export function addPages(app: FastifyInstance, { snapshot, externalUrl, ...settings }: PageSite): void {
  const contextOf = ({ originalUrl }: FastifyRequest): PageContext => ({
    ...settings,
    snapshot: snapshot(),
    now: Date.now(),
    root: rootFrom(originalUrl, prefixOf(externalUrl)),
  });
  const send = (reply: FastifyReply, status: number, page: string): FastifyReply =>
    reply.code(status).type('text/html; charset=utf-8').send(page);

  for (const [path, render] of Object.entries({ '/': listPage, '/rollouts': rolloutsPage })) {
    app.get(path, (request, reply) => {
      const { page, status } = render(contextOf(request), queryOf(request.url));
      return send(reply, status, page);
    });
  }

  app.get<{ Params: { namespace: string; name: string } }>(
    '/deployments/:namespace/:name',
    (request, reply) => {
      const context = contextOf(request);
      const { namespace, name } = request.params;
      const row = context.snapshot.rows.find(
        ({ status: { deployment } }) => deployment.name === name && deployment.namespace === namespace,
      );
      if (row) return send(reply, 200, deploymentPage(context, row));
      const { page, status } = missingPage(context, namespace, name);
      return send(reply, status, page);
    },
  );

  for (const { name, type, body } of loadAssets())
    app.get(`/assets/${name}`, (_, reply) => reply.type(type).send(body));

  app.setNotFoundHandler((request, reply) =>
    send(reply, 404, messagePage(contextOf(request), 'No such page', SIGNPOST)),
  );
}
