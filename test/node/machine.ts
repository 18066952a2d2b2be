// A control plane on loopback, and one real node under QEMU's software emulation that can reach nothing else.
import { readFileSync } from 'node:fs';
import { startControlPlane } from '../e2e/harness/control-plane.ts';
import { findProgram, freePort, start } from '../e2e/harness/programs.ts';
import { authority } from '../support/certificates.ts';
import { kubeconfigFor, scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { buildDisk } from './disk.ts';

/** The address of the `kubernetes` Service. QEMU relays it to the API server. */
const SERVICE = '10.0.0.1:443';
const BOOT_TIMEOUT = 10 * 60_000;

export const NEEDED = [
  'qemu-system-x86_64',
  'socat',
  'depmod',
  'mkfs.ext4',
  'kubelet',
  'kube-scheduler',
  'helm',
];

/** `own` is given each thing that must be stopped at the end. */
export async function startCluster(own, { buildah, images = {}, moreControllers = [] }) {
  const folder = scratchFolder();
  await own({ stop: folder.remove });
  // The node is called localhost, so the API server finds its kubelet on a forwarded port, for logs and exec.
  const kubeletPort = await freePort();
  const ca = await authority();
  const client = await ca.issue('kube-apiserver');
  const apiServerArgs = [
    '--service-cluster-ip-range=10.0.0.0/24',
    '--kubelet-preferred-address-types=Hostname',
    `--kubelet-client-certificate=${folder.write('client.crt', client.cert)}`,
    `--kubelet-client-key=${folder.write('client.key', client.key)}`,
  ];
  const cluster = await own(startControlPlane({ realKubelet: true, apiServerArgs, moreControllers }));

  const server = { server: `https://${SERVICE}`, 'certificate-authority': 'server.crt' };
  const files = {
    '/etc/kubelet/client-ca.crt': ca.cert,
    '/etc/kubelet/server.crt': readFileSync(cluster.caFile),
    '/etc/kubelet/kubeconfig': kubeconfigFor(server, { token: cluster.token }),
    '/etc/kubelet/config': {
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      port: kubeletPort,
      authentication: { x509: { clientCAFile: 'client-ca.crt' } },
      authorization: { mode: 'AlwaysAllow' },
      // The machine has no iptables, and is slow.
      makeIPTablesUtilChains: false,
      hairpinMode: 'none',
      runtimeRequestTimeout: '10m',
    },
  };
  const { disk, kernel } = await buildDisk(folder, { buildah, images, files });

  const network = [
    'user,id=net,net=10.0.0.0/16,host=10.0.0.2,restrict=on,ipv6=off',
    `hostfwd=tcp:127.0.0.1:${kubeletPort}-10.0.0.15:${kubeletPort}`,
    `guestfwd=tcp:${SERVICE}-cmd:${findProgram('socat')} - TCP:${new URL(cluster.url).host}`,
  ];
  const machine = await own(
    start('qemu-system-x86_64', [
      ...'-accel tcg -cpu max -smp 2 -m 2048 -nodefaults -display none -serial stdio -no-reboot'.split(' '),
      ...[
        '-kernel',
        kernel,
        '-append',
        'root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 quiet mitigations=off panic=-1',
      ],
      ...[
        '-drive',
        `id=root,file=${disk},format=raw,if=none,cache=unsafe`,
        '-device',
        'nvme,drive=root,serial=root',
      ],
      ...['-netdev', network.join(), '-device', 'virtio-net-pci,netdev=net,romfile='],
    ]),
  );

  let exited = false;
  machine.finished.then(() => (exited = true));
  const isReady = async () =>
    (await cluster.api('GET', '/api/v1/nodes/localhost')).status.conditions.some(
      ({ type, status }) => type === 'Ready' && status === 'True',
    );
  const ready = await until('the node', () => exited || isReady(), BOOT_TIMEOUT).catch(() => false);
  const { stdout, stderr } = machine.output;
  if (exited || !ready) throw new Error(`The node did not get ready:\n${stdout.slice(-6000)}${stderr}`);
  return cluster;
}
