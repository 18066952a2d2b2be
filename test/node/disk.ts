// The node's kernel and root disk, from Debian's packages and the kubelet of the end-to-end tools.
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { librariesOf } from '../e2e/harness/image.ts';
import { findProgram, mustRun } from '../e2e/harness/programs.ts';

/** A static busybox. It is the pods' sandbox, and with a command every application. */
export const BUSYBOX = 'localhost:5000/busybox:1';

const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${BUSYBOX}"
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
`;
export const POD_NETWORK = {
  cniVersion: '1.0.0',
  name: 'pods',
  plugins: [{ type: 'bridge', isDefaultGateway: true, ipam: { type: 'host-local', subnet: '10.0.1.0/24' } }],
};

/** `images` maps a name on the node to one in buildah's store. `files` maps a path to its content. */
export async function buildDisk(folder, { buildah, images, files }) {
  const root = join(folder.path, 'root');
  await unpackDebian(join(folder.path, 'debs'), root);
  const [version] = readdirSync(join(root, 'lib/modules'));
  await mustRun('depmod', ['--basedir', root, version]);

  cpSync(realpathSync(findProgram('kubelet')), join(root, 'usr/bin/kubelet'));
  for (const program of ['usr/bin/kubelet', 'usr/bin/containerd', 'usr/bin/ctr', 'usr/sbin/runc']) {
    for (const library of await librariesOf(join(root, program)))
      cpSync(realpathSync(library), join(root, library));
  }

  folder.write('root/init', readFileSync(join(import.meta.dirname, 'init.sh')), { mode: 0o755 });
  for (const [path, content] of Object.entries({
    '/etc/containerd/config.toml': CONTAINERD,
    '/etc/cni/net.d/pods.conflist': POD_NETWORK,
    '/etc/hosts': '127.0.0.1 localhost\n',
    '/etc/machine-id': `${'1'.repeat(32)}\n`,
    '/etc/passwd': 'root:x:0:0::/:/bin/sh\n',
    '/etc/resolv.conf': '',
    ...files,
  })) {
    folder.write(join('root', path), content);
  }

  for (const name of ['dev', 'images']) mkdirSync(join(root, name));
  const all = { ...images, [BUSYBOX]: await busyboxImage(buildah, join(root, 'bin/busybox')) };
  for (const [index, [name, stored]] of Object.entries(all).entries())
    await buildah('push', stored, `docker-archive:${root}/images/${index}.tar:${name}`);

  const disk = join(folder.path, 'disk');
  await mustRun('mkfs.ext4', ['-q', '-d', root, disk, '4G']);
  return { disk, kernel: join(root, `boot/vmlinuz-${version}`) };
}

async function unpackDebian(debs, root) {
  mkdirSync(debs);
  const kernel = /linux-image-\d\S+/.exec(
    await mustRun('apt-cache', ['depends', 'linux-image-cloud-amd64']),
  )[0];
  const packages = [kernel, 'busybox-static', 'containerd', 'containernetworking-plugins', 'runc'];
  await mustRun('apt-get', ['download', ...packages], { cwd: debs });
  for (const deb of readdirSync(debs)) await mustRun('dpkg-deb', ['--extract', join(debs, deb), root]);
}

async function busyboxImage(buildah, program) {
  const container = await buildah('from', 'scratch');
  const bin = join(await buildah('mount', container), 'bin');
  cpSync(program, join(bin, 'busybox'));
  for (const name of ['sh', 'sleep', 'dd']) symlinkSync('busybox', join(bin, name));
  await buildah('config', '--env=PATH=/bin', '--cmd=sleep 86400', container);
  return buildah('commit', '--quiet', '--rm', container);
}
