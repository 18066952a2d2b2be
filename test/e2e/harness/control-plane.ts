// etcd, kube-apiserver and kube-controller-manager on loopback.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { delimiter, join } from 'node:path';
import { request } from '../../support/client.ts';
import { kubeconfigFor, scratchFolder } from '../../support/scratch.ts';
import { until } from '../../support/until.ts';
import { freePort, mustRun, start, TOOLS } from './programs.ts';

const CONTROLLERS = ['deployment', 'replicaset', 'garbage-collector', 'resourcequota', 'namespace'];
const FOR_KUBELET = ['serviceaccount', 'root-ca-certificate-publisher', 'node-lifecycle'];
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseStarted', 'ResponseComplete'],
  rules: [{ level: 'None', userGroups: ['system:masters'] }, { level: 'Metadata' }],
};

/**
 * With `controllers: false`, objects and their status stay as they are written. `realKubelet` adds what one
 * needs to run pods: the scheduler, and service accounts in every pod.
 */
export async function startControlPlane({
  controllers = true,
  realKubelet = false,
  scheduler = realKubelet,
  moreControllers = [],
  apiServerArgs = [],
  controllerArgs = [],
} = {}) {
  const folder = scratchFolder();
  const inFolder = (name) => join(folder.path, name);
  const etcdUrl = `http://127.0.0.1:${await freePort()}`;
  const peerUrl = `http://127.0.0.1:${await freePort()}`;
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const token = randomUUID();
  const caFile = inFolder('certs/apiserver.crt');
  const key = folder.write(
    'sa.key',
    generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' }),
  );
  // Idle connections are dropped before the API server drops them, which it may do just as one is used again.
  const agent = new Agent({ keepAlive: true, maxSockets: 16, timeout: 30_000 });
  let ca;
  let configs = 0;

  /** An administrator's request. Throws unless it succeeds. */
  async function api(method, path, body?) {
    const patch = Array.isArray(body) ? 'json-patch+' : 'merge-patch+';
    const type = `application/${method === 'PATCH' ? patch : ''}json`;
    const payload = body && JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': type,
      'content-length': Buffer.byteLength(payload ?? ''),
    };
    const { status, text } = await request(url + path, {
      method,
      headers,
      agent,
      ca: (ca ??= readFileSync(caFile)),
      body: payload,
    });
    if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${text}`), { status });
    return text.startsWith('{') ? JSON.parse(text) : text;
  }
  const kubeconfig = (user, cluster = {}) =>
    folder.write(
      `kubeconfig-${configs++}`,
      kubeconfigFor({ server: url, 'certificate-authority': caFile, ...cluster }, user),
    );
  const admin = kubeconfig({ token });

  const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
  const components = {
    etcd: {
      args: flags({
        'data-dir': inFolder('etcd'),
        'unsafe-no-fsync': true,
        'listen-client-urls': etcdUrl,
        'advertise-client-urls': etcdUrl,
        'listen-peer-urls': peerUrl,
        'initial-advertise-peer-urls': peerUrl,
        'initial-cluster': `default=${peerUrl}`,
      }),
      probe: async () => (await request(`${etcdUrl}/health`)).status === 200,
    },
    'kube-apiserver': {
      args: [
        ...flags({
          'etcd-servers': etcdUrl,
          'cert-dir': inFolder('certs'),
          'bind-address': '127.0.0.1',
          'advertise-address': '127.0.0.1',
          'endpoint-reconciler-type': 'none',
          'secure-port': port,
          'token-auth-file': folder.write('tokens.csv', `${token},admin,1,"system:masters"\n`),
          'authorization-mode': 'RBAC',
          'service-account-key-file': key,
          'service-account-signing-key-file': key,
          'service-account-issuer': 'https://kubernetes.default.svc',
          'disable-admission-plugins': realKubelet ? '' : 'ServiceAccount',
          'audit-policy-file': folder.write('audit-policy.json', AUDIT_POLICY),
          'audit-log-path': inFolder('audit.log'),
        }),
        ...apiServerArgs,
      ],
      probe() {
        // The certificate may have been read half written.
        ca = undefined;
        return api('GET', '/readyz').then(() => api('GET', '/api/v1/namespaces/default'));
      },
    },
    'kube-controller-manager': {
      args: flags({
        kubeconfig: admin,
        'secure-port': 0,
        'leader-elect': false,
        'kube-api-qps': 200,
        'kube-api-burst': 400,
        'root-ca-file': caFile,
        controllers: [...CONTROLLERS, ...moreControllers, ...(realKubelet ? FOR_KUBELET : [])]
          .map((name) => `${name}-controller`)
          .join(),
      }).concat(controllerArgs),
      probe: () => true,
    },
    'kube-scheduler': {
      args: flags({ kubeconfig: admin, 'secure-port': 0, 'leader-elect': false, 'kube-api-qps': 200 }),
      probe: () => true,
    },
  };

  const processes = {};
  const cluster = {
    url,
    caFile,
    /** The administrator's. */
    token,
    etcdUrl,
    folder,
    processes,
    api,
    /** Writes a kubeconfig for this user entry, with any cluster fields overridden, and returns its path. */
    kubeconfig,
    /** The path of the administrator's kubeconfig. */
    admin,
    kubectl: (args, options?) =>
      mustRun('kubectl', [`--kubeconfig=${admin}`, `--cache-dir=${inFolder('cache')}`, ...args], options),
    /** Runs a command line as a person would paste it, as the administrator. */
    shell: (command, env = {}) =>
      mustRun('sh', ['-c', command], {
        env: {
          PATH: [join(TOOLS, 'bin'), process.env.PATH].join(delimiter),
          HOME: folder.path,
          KUBECONFIG: admin,
          ...env,
        },
      }),
    async start(name) {
      processes[name] = start(name, components[name].args);
      await processes[name].ready(components[name].probe);
    },
    kill: (name) => processes[name].stop(),
    /** Every request of users other than the administrator. */
    audit: () =>
      readFileSync(inFolder('audit.log'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    /** A service account that may list the two kinds: everywhere for '*', or in each namespace given. */
    account: (name, scopes = []) => createAccount(cluster, name, scopes),
    async stop() {
      await Promise.all(Object.values(processes).map((program) => program.stop()));
      agent.destroy();
      folder.remove();
    },
  };
  try {
    await cluster.start('etcd');
    await cluster.start('kube-apiserver');
    if (controllers) await cluster.start('kube-controller-manager');
    if (scheduler) await cluster.start('kube-scheduler');
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return cluster;
}

async function createAccount({ api, kubeconfig }, name, scopes) {
  const accounts = '/api/v1/namespaces/default/serviceaccounts';
  const user = `system:serviceaccount:default:${name}`;
  const rbac = (scope, resource) =>
    `/apis/rbac.authorization.k8s.io/v1/${scope === '*' ? 'cluster' : `namespaces/${scope}/`}${resource}`;
  const settled = (scope, allowed) =>
    until(`the rights of ${name}`, async () => {
      const resourceAttributes = {
        verb: 'list',
        group: 'apps',
        resource: 'replicasets',
        namespace: scope === '*' ? '' : scope,
      };
      const { status } = await api('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', {
        spec: { user, resourceAttributes },
      });
      return status.allowed === allowed;
    });
  async function grant(scope) {
    const rules = [{ apiGroups: ['apps'], resources: ['deployments', 'replicasets'], verbs: ['list'] }];
    const roleRef = {
      apiGroup: 'rbac.authorization.k8s.io',
      kind: scope === '*' ? 'ClusterRole' : 'Role',
      name,
    };
    await api('POST', rbac(scope, 'roles'), { metadata: { name }, rules });
    await api('POST', rbac(scope, 'rolebindings'), {
      metadata: { name },
      roleRef,
      subjects: [{ kind: 'ServiceAccount', namespace: 'default', name }],
    });
    await settled(scope, true);
  }
  async function revoke(scope) {
    for (const resource of ['rolebindings', 'roles']) await api('DELETE', `${rbac(scope, resource)}/${name}`);
    await settled(scope, false);
  }

  await api('POST', accounts, { metadata: { name } });
  for (const scope of scopes) await grant(scope);
  const { token } = (await api('POST', `${accounts}/${name}/token`, { spec: { expirationSeconds: 7200 } }))
    .status;
  return { user, token, kubeconfig: kubeconfig({ token }), grant, revoke };
}
