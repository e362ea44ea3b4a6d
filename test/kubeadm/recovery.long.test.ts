import { execFile } from 'node:child_process';
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { generateIdentity, identityToRecipient } from 'age-encryption';
import { waitFor } from '../../core/programs/wait.js';
import { type KubeadmLab, startKubeadm } from '../../lab/kubeadm/index.js';
import { type S3Lab, startS3 } from '../../lab/s3.js';
import { CHANNELS, GROUPS, type SandboxMessage, textOf, USERS } from '../../lab/sandbox/index.js';
import { hasButton, MAIN, type Service, type Stack, startStack } from '../support/stack.js';
import { startInformer } from './informer.js';
import { Operator, type PrintedStep } from './operator.js';
import { fixes, grant } from './support.js';

const PATIENCE_MS = 180_000;
const SCENARIO_MS = 900_000;
const PEOPLE = [USERS.oncall, USERS.second];
/** Not kubeadm's default, so a first node that is set up without the cluster's configuration would show. */
const SERVICE_SUBNET = '10.200.0.0/16';

interface Runbook {
  procedure: string | null;
  standing: string | null;
  summary: string;
  loss: string | null;
  steps: {
    key: string;
    title: string;
    on: string | null;
    where: string | null;
    commands: string[];
    state: string;
    confirmation: { needed: number } | null;
  }[];
}

/** Every version of every message. */
const everSaid: string[] = [];
let lab: KubeadmLab;
let s3: S3Lab;
let stack: Stack;
let worker: Service;
let operator: Operator;
let identity: string;
let env: Record<string, string>;

beforeAll(async () => {
  lab = await startKubeadm({
    balanced: true,
    cluster: () => ({ networking: { serviceSubnet: SERVICE_SUBNET } }),
  });
  s3 = await startS3();
  stack = await startStack({});
  identity = await generateIdentity();
  const [kubeconfig, identityFile] = [join(stack.dir, 'kubeconfig'), join(stack.dir, 'identity')];
  await writeFile(identityFile, identity);
  await cp(await grant(lab, 'read-workload', 'route-exec'), kubeconfig);
  for (const [name, file] of Object.entries(lab.etcdFiles)) await cp(file, join(stack.dir, name));
  await configure();
  stack.sandbox.onMessage((message) => everSaid.push(JSON.stringify(message)));
  await stack.startBot();
  worker = await stack.startWorker({ env: s3.env });
  env = { ...s3.env, QUORATE_CONFIG: stack.configFile, QUORATE_AGE_IDENTITY: identityFile };
  operator = new Operator(lab, join(stack.dir, 'operator'), env);
  await operator.keepAuthorities();
  await untilWhole();
});

afterAll(() => Promise.all([stack?.stop(), s3?.stop(), lab?.stop()]));

async function configure(schedule = {}): Promise<void> {
  const kubeconfig = join(stack.dir, 'kubeconfig');
  await stack.writeConfig({
    timing: { probeTimeout: '5s', watchInterval: '3s' },
    clusters: [
      {
        name: 'prod',
        kubernetes: { kubeconfig },
        etcd: {
          ...Object.fromEntries(['ca', 'cert', 'key'].map((name) => [name, join(stack.dir, name)])),
          endpoints: [1, 2, 3].map((n) => `https://${lab.addressOf(n)}:2379`),
        },
        channel: CHANNELS.other,
        page: { mention: GROUPS.sre },
        fixes: { ...fixes('snapshot'), approvers: PEOPLE },
        backups: { ...schedule, s3: s3.bucket, encryptTo: [await identityToRecipient(identity)] },
      },
      { name: 'bare', kubernetes: { kubeconfig } },
    ],
  });
}

/** Its exit status tells the verdict, so any is accepted. */
async function quorate(...args: string[]) {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [MAIN, ...args, '--json'], {
    env,
  }).catch((failure) => failure);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

function kubectl(...args: string[]): Promise<string> {
  return lab.nodes[0]!.run('kubectl', '--kubeconfig=/etc/kubernetes/admin.conf', ...args);
}

/** As the nodes themselves tell it, and then as Quorate does. */
async function untilWhole(): Promise<void> {
  const names = lab.nodes.map(({ name }) => name).sort();
  expect(names).toHaveLength(3);
  const isWhole = async () => {
    const members = await lab.nodes[0]!.etcdctl('member', 'list');
    expect(members.match(/(?<=, started, )\w+(?=,.*, false$)/gm)?.sort()).toEqual(names);
    for (const { address } of lab.nodes)
      await kubectl(`--server=https://${address}:6443`, 'get', '--raw=/readyz');
    const nodes = await kubectl('get', 'nodes', '--no-headers');
    expect(
      nodes
        .trim()
        .split('\n')
        .map((line) => line.split(/ +/, 3).join(' ')),
    ).toEqual(names.map((name) => `${name} Ready control-plane`));
    const { verdict, quorum, controlPlane } = await quorate('status', 'prod');
    expect([verdict, quorum.voters, controlPlane.state]).toEqual(['healthy', 3, 'healthy']);
    return true;
  };
  await waitFor('three whole nodes', isWhole, PATIENCE_MS);
}

function untilRunbook(cluster: string, what: string, holds: (runbook: Runbook) => unknown): Promise<Runbook> {
  const look = async () => {
    const runbook: Runbook = await quorate('recover', cluster);
    if (holds(runbook)) return runbook;
    throw new Error(`${runbook.summary} ${runbook.steps.map(({ key, state }) => `${key}: ${state}`)}`);
  };
  return waitFor(what, look, PATIENCE_MS);
}

function nextOf({ steps }: Runbook) {
  return steps.find(({ state }) => state === 'next');
}

/** Follows `quorate recover` to its end. Returns the last runbook. */
async function followInTerminal(first: Runbook): Promise<Runbook> {
  let runbook = first;
  for (let next = nextOf(runbook); next; next = nextOf(runbook)) {
    const { key, title, on, where, commands, confirmation } = next;
    await operator.run({ title, place: on ?? where ?? '', script: commands.join('\n') });
    for (const by of PEOPLE.slice(0, confirmation?.needed ?? 0))
      runbook = await quorate('recover', 'prod', `--done=${key}`, `--by=${by}`);
    if (nextOf(runbook)?.key === key)
      runbook = await untilRunbook('prod', `${title} to tick`, (seen) => nextOf(seen)?.key !== key);
  }
  expect([runbook.standing, runbook.summary]).toEqual(['finished', expect.any(String)]);
  return runbook;
}

function stepShownIn(message: SandboxMessage): PrintedStep & { number: string } {
  const [, number = '', title = '', place = ''] =
    /👉 (\d+)\. (.*)\n(?:On (.*):$)?/mu.exec(textOf(message)) ?? [];
  const script = message.blocks
    .flatMap((block) => (block.type === 'rich_text' ? block.elements : []))
    .flatMap((part) => (part.type === 'rich_text_preformatted' ? part.elements : []))
    .map((element) => ('text' in element ? element.text : ''));
  return { number, title, place, script: script.join('\n') };
}

function approveCard(earlier: SandboxMessage[]): Promise<unknown> {
  const isNew = ({ ts }: SandboxMessage) => !earlier.some((message) => message.ts === ts);
  const find = () => stack.sandbox.messages().filter(isNew).find(hasButton('approve'));
  return stack
    .waitFor('a plan', find)
    .then((card) => stack.sandbox.click(card, 'approve', { user: USERS.oncall }));
}

/** Asks for the checklist, and follows it to its end. Returns the titles of the steps that it showed in full. */
async function followInSlack(procedure: string, afterEachStep?: () => Promise<unknown>): Promise<string[]> {
  const earlier = stack.sandbox.messages();
  const current = () =>
    stack.sandbox.messages().findLast(({ text }) => text.startsWith(`prod: ${procedure}. `));
  await stack.sandbox.command('recover prod');
  await stack.waitFor('a checklist', current, PATIENCE_MS);
  const titles = [];
  while (!current()!.text.includes('. Finished.')) {
    const message = current()!;
    const step = stepShownIn(message);
    const hasMoved = () => current()!.text !== message.text && /\. (?:Step|Finished)/.test(current()!.text);
    titles.push(step.title);
    if (step.title === 'Save a snapshot') await approveCard(earlier);
    else await operator.run(step);
    await afterEachStep?.();
    if (hasButton('done')(message))
      for (const user of PEOPLE.slice(0, step.title.startsWith('Two people') ? 2 : 1))
        await stack.sandbox.click(message, 'done', { user });
    await stack.waitFor(`${step.title} to tick`, hasMoved, PATIENCE_MS);
  }
  return titles;
}

/** The append-only file has every write that Redis has taken, also of keys that are gone. */
async function expectNoSecretToHavePassed(): Promise<void> {
  const files = await readdir(join(stack.dir, 'redis'), { recursive: true });
  const redis = await Promise.all(
    files
      .filter((file) => file.endsWith('.aof'))
      .map((file) => readFile(join(stack.dir, 'redis', file), 'utf8')),
  );
  const slack = everSaid.join();
  expect([slack, redis.join()].map((text) => text.includes('kubeadm-join.sh'))).toEqual([true, true]);
  const everything = [slack, ...redis, ...stack.services.map((service) => service.logs())].join();
  expect(operator.secrets.length).toBeGreaterThanOrEqual(2);
  expect(operator.secrets.filter((secret) => everything.includes(secret))).toEqual([]);
}

/** Writes a ConfigMap, and lets the schedule run until a backup has it. Then the worker ends, as it may with its cluster. */
async function backUp(configMap: string): Promise<void> {
  const version = await kubectl(
    'create',
    'configmap',
    configMap,
    '--output=jsonpath={.metadata.resourceVersion}',
  );
  await configure({ every: '10s' });
  await worker.restart();
  await stack.command('diagnose prod', /prod: [^]*Seen at/);
  const hasIt = async () => {
    const [newest] = (await quorate('backups', 'prod')).backups;
    expect(newest).toMatchObject({ where: expect.stringMatching(/^s3:/), encrypted: true, verified: true });
    return newest.revision >= Number(version);
  };
  await stack.waitFor('a backup', hasIt, PATIENCE_MS);
  await worker.kill();
}

/** Without what differs between two procedures: the time at which each began. */
function stagesOf({ steps }: Runbook): string[] {
  return steps
    .slice(steps.findIndex(({ key }) => key === 'gone'))
    .map(({ on, where, commands }) => [on, where, ...commands].join('\n').replace(/\d{8}T\d{6}Z/g, ''));
}

it(
  'replaces a destroyed node with a machine of another name and address',
  async () => {
    await lab.destroyNode(3);
    operator.successors = { 3: 4 };
    await untilRunbook('prod', 'a replacement', ({ procedure }) => procedure === 'replace-member');

    const titles = await followInSlack('replace a member');
    expect(titles.slice(1, 6)).toEqual([
      'Save a snapshot',
      'Remove the member',
      'Delete the old Node',
      'Issue join credentials',
      'Join a new machine',
    ]);
    await untilWhole();
    await expectNoSecretToHavePassed();
  },
  SCENARIO_MS,
);

it(
  'restores quorum from the one survivor, while the worker is killed after every step',
  async () => {
    const informer = startInformer(lab.node(2).read('/etc/kubernetes/admin.conf'));
    try {
      await stack.command('diagnose bare', /bare: [^]*Seen at/);
      await kubectl('create', 'configmap', 'just-before');
      await waitFor('the informer', () => informer.names.has('just-before'));
      await Promise.all([lab.destroyNode(1), lab.destroyNode(4)]);
      operator.successors = { 4: 3 };

      const isRestore = ({ procedure }: Runbook) => procedure === 'restore-quorum';
      const seen = await untilRunbook('prod', 'a restore', isRestore);
      expect(seen.loss).toMatch(/^The restore point is `cp2`/);
      const unseen = await untilRunbook('bare', 'a restore', isRestore);
      expect(stagesOf(unseen)).toEqual(stagesOf(seen));

      const begun = operator.history.length;
      await followInSlack('restore quorum', () => worker.restart());
      await untilWhole();
      await kubectl('create', 'configmap', 'just-after');
      await waitFor('the informer', () => informer.names.has('just-after'), PATIENCE_MS);
      expect([informer.names.has('just-before'), informer.lists]).toEqual([true, 2]);
      await expectNoSecretToHavePassed();

      // Somebody who has lost their place starts again from the top, now with every machine running.
      for (const { step, nodes } of operator.history.slice(begun))
        for (const node of step.title.startsWith('Fence') ? lab.nodes : nodes)
          await node.run('bash', '-ec', step.script);
      await untilWhole();
      await kubectl('get', 'configmap', 'just-before', 'just-after');
      expect(await lab.node(2).run('bash', '-c', 'ls /var/lib/etcd.old-*')).toBe('snap\nwal\n');
    } finally {
      informer.stop();
    }
  },
  SCENARIO_MS,
);

it(
  'restores an encrypted backup from S3 onto new machines, once all three are destroyed',
  async () => {
    await backUp('in-the-backup');
    await kubectl('create', 'configmap', 'too-late');
    await Promise.all([1, 2, 3].map((n) => lab.destroyNode(n)));
    operator.successors = {};

    const first = await untilRunbook('prod', 'a restore', ({ procedure }) => procedure === 'restore-quorum');
    expect(first.loss).toMatch(/^The restore point is backup/);
    await followInTerminal(first);
    await untilWhole();
    const names = await kubectl('get', 'configmaps', '--output=name');
    expect([names.includes('in-the-backup'), names.includes('too-late')]).toEqual([true, false]);
    for (const node of lab.nodes) {
      expect(node.read('/etc/kubernetes/manifests/kube-apiserver.yaml')).toContain(SERVICE_SUBNET);
      expect(node.read('/etc/kubernetes/kubelet.conf')).toContain('kubelet-client-current.pem');
    }
  },
  SCENARIO_MS,
);

it(
  'restores a backup onto the same machines, once the data of all three is destroyed',
  async () => {
    const identify = () => kubectl('get', 'nodes', '--output=jsonpath={.items[*].metadata.uid}');
    const nodes = await identify();
    await backUp('in-the-second-backup');
    const damage = [
      'systemctl stop kubelet',
      "crictl stop $(crictl ps -q --name '^etcd$')",
      'for file in /var/lib/etcd/member/{snap/db,wal/*.wal}; do head -c 1M /dev/urandom >$file; done',
      'systemctl start kubelet',
    ];
    await Promise.all(lab.nodes.map((node) => node.run('bash', '-ec', damage.join('\n'))));

    const isNew = ({ procedure, standing }: Runbook) => procedure === 'restore-quorum' && standing === 'open';
    await followInTerminal(await untilRunbook('prod', 'a restore', isNew));
    await untilWhole();
    await kubectl('get', 'configmap', 'in-the-second-backup');
    expect(await identify()).toBe(nodes);
    for (const node of lab.nodes)
      expect(await node.run('bash', '-c', 'ls /var/lib/etcd.old-*')).toContain('wal');
  },
  SCENARIO_MS,
);

it(
  'pages for a cluster that has come back empty, and restores its backup',
  async () => {
    await backUp('before-it-was-emptied');
    const wipe = [
      'systemctl stop kubelet',
      "crictl stop $(crictl ps -q --name '^etcd$')",
      'rm -r /var/lib/etcd/member',
    ];
    await Promise.all(lab.nodes.map((node) => node.run('bash', '-ec', wipe.join('\n'))));
    await Promise.all(lab.nodes.map((node) => node.run('systemctl', 'start', 'kubelet')));
    await configure();
    const earlier = everSaid.length;
    await worker.start();

    const isPage = (said: string) => said.includes('etcd CAME BACK EMPTY') && said.includes(GROUPS.sre);
    await stack.waitFor('a page', () => everSaid.slice(earlier).some(isPage), PATIENCE_MS);
    const first = await untilRunbook('prod', 'a restore', ({ standing }) => standing === 'open');
    expect(first.loss).toMatch(/^The restore point is backup/);
    await followInTerminal(first);
    await untilWhole();
    await kubectl('get', 'configmap', 'before-it-was-emptied');
    expect(everSaid.slice(earlier).filter((said) => isPage(said) && said.includes('By hand'))).toEqual([]);
  },
  SCENARIO_MS,
);
