export interface Program {
  /** Names of the executable, in order of preference. */
  commands: string[];
  /** Makes it print its version and exit 0, which proves that a fresh install runs here. */
  versionArgument: string;
  /** A package's name, and after `=` the version if it matters. */
  conda?: string;
  /** Packages that it needs and does not depend on. */
  condaCompanions?: string[];
  /** Naming a suite pins the version, so whatever is on PATH is then passed over. */
  debian?: DebianPackage;
  homebrew?: string;
  /** Passes over whatever is on PATH, for a program that is needed together with the rest of its package. */
  pinned?: boolean;
}

export interface DebianPackage {
  name: string;
  /** Unpacked beside it even if the machine has them, because its files link to theirs. */
  companions?: string[];
  suite?: string;
}

export const catalogue = {
  redis: {
    commands: ['redis-server', 'valkey-server'],
    versionArgument: '--version',
    conda: 'valkey-server',
    debian: { name: 'redis-server', companions: ['redis-tools'] },
    homebrew: 'valkey',
  },
  etcd: {
    commands: ['etcd'],
    versionArgument: '--version',
    conda: 'etcd',
    debian: { name: 'etcd-server' },
    homebrew: 'etcd',
  },
  etcdctl: {
    commands: ['etcdctl'],
    versionArgument: 'help',
    conda: 'etcd',
    debian: { name: 'etcd-client' },
    homebrew: 'etcd',
  },
  'etcd-3.5': {
    commands: ['etcd'],
    versionArgument: '--version',
    debian: { name: 'etcd-server', suite: 'trixie' },
  },
  /** 3.5.28 or later, where Status and MemberList need a login. */
  'etcd-recent': {
    commands: ['etcd'],
    versionArgument: '--version',
    debian: { name: 'etcd-server', suite: 'forky' },
  },
  'etcdctl-3.5': {
    commands: ['etcdctl'],
    versionArgument: 'version',
    debian: { name: 'etcd-client', suite: 'trixie' },
  },
  'kube-apiserver': {
    commands: ['kube-apiserver'],
    versionArgument: '--version',
    conda: 'kubernetes-server=1.34',
  },
  kubeadm: {
    commands: ['kubeadm'],
    versionArgument: 'version',
    conda: 'kubernetes-server=1.34',
    pinned: true,
  },
  busybox: {
    commands: ['busybox'],
    versionArgument: 'true',
    debian: { name: 'busybox-static', suite: 'bookworm' },
  },
  containerd: {
    commands: ['containerd'],
    versionArgument: '--version',
    debian: { name: 'containerd', companions: ['runc'], suite: 'bookworm' },
  },
  kubectl: {
    commands: ['kubectl'],
    versionArgument: 'help',
    conda: 'kubernetes-client=1.34',
    homebrew: 'kubernetes-cli',
  },
  alertmanager: {
    commands: ['prometheus-alertmanager', 'alertmanager'],
    versionArgument: '--version',
    debian: { name: 'prometheus-alertmanager' },
  },
  promtool: {
    commands: ['promtool'],
    versionArgument: '--version',
    debian: { name: 'promtool', suite: 'trixie' },
  },
  garage: { commands: ['garage'], versionArgument: '--version', conda: 'garage', homebrew: 'garage' },
  minio: { commands: ['minio'], versionArgument: '--version', conda: 'minio-server', pinned: true },
  age: { commands: ['age'], versionArgument: '--version', debian: { name: 'age' }, homebrew: 'age' },
  tinyproxy: {
    commands: ['tinyproxy'],
    versionArgument: '-v',
    debian: { name: 'tinyproxy-bin' },
    homebrew: 'tinyproxy',
  },
  helm: {
    commands: ['helm'],
    versionArgument: 'version',
    conda: 'kubernetes-helm',
    homebrew: 'helm',
  },
  buildah: {
    commands: ['buildah'],
    versionArgument: '--version',
    conda: 'buildah',
    condaCompanions: ['netavark'],
    pinned: true,
  },
  'node-24': { commands: ['node'], versionArgument: '--version', conda: 'nodejs=24', pinned: true },
  'docker-compose': {
    commands: ['docker-compose'],
    versionArgument: 'version',
    conda: 'docker-compose',
    homebrew: 'docker-compose',
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof catalogue;
