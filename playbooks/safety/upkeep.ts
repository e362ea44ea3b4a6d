import { roughly } from '../../core/certificates.js';
import { DAY_MS, formatDuration } from '../../core/duration.js';
import { blocksWrites, deadWebhooksOf } from '../../core/observation/admission.js';
import type { Webhook } from '../../core/observation/api.js';
import { isGood, UNLISTED } from '../../core/observation/backups.js';
import { controlPlaneOf, NODE_PARTS } from '../../core/observation/control-plane.js';
import { certificateStage, certificatesInUse, quotaStage, timeLeft } from '../../core/observation/decay.js';
import { quotaOf } from '../../core/observation/storage.js';
import type { Certificate } from '../../core/observation/traces.js';
import { valueOf } from '../../core/source.js';
import { code, formatBytes, listOf, plural } from '../../core/words.js';
import type { Facts } from '../engine/facts.js';
import { namesOf } from '../guards/member.js';
import { failed, ok, type Result, unknown, unseen, warning, worstOf } from './result.js';

const DEFAULT_BACKUP_AGE_MS = DAY_MS;

/** What a node writes as it joins, with its mirror pods and kubeadm's ConfigMaps and Secrets. */
const WRITTEN_BY_A_JOIN =
  /^(?:\*|nodes|pods|configmaps|secrets|(?:\*|leases)\.coordination\.k8s\.io|(?:\*|certificatesigningrequests)\.certificates\.k8s\.io)(?:\/|$)/;

/** An upgrade begins from a whole control plane, even where there is enough to spare. */
export function isWhole(facts: Facts): Result | null {
  const { members } = facts.health;
  const { nodes } = controlPlaneOf(facts);
  if (members.length + nodes.length === 0) return null;
  const results = [
    ...members.flatMap((member) => {
      if (member.state === 'healthy') return [];
      return member.state === 'unknown'
        ? unknown(`Member ${namesOf([member])} cannot be checked.`)
        : failed(`Member ${namesOf([member])} is ${member.state}.`);
    }),
    ...nodes.flatMap((node) => {
      const states = NODE_PARTS.map((part) => node[part]?.state);
      if (states.includes('down') || states.includes('starting'))
        return failed(`Not everything on ${code(node.name)} is up.`);
      return states.includes('unknown') ? unknown(`Not all of ${code(node.name)} can be checked.`) : [];
    }),
  ];
  return worstOf(results, ok(nodes.length > 0 ? 'Every node is well.' : 'Every member is healthy.'));
}

export function hasRoom({ health }: Facts): Result {
  const sizes = health.members.flatMap((member) => {
    const [size, quota] = [member.answer?.status.dbSize, quotaOf(member)];
    return size !== undefined && quota ? { member, size, quota } : [];
  });
  const [fullest] = sizes.sort((a, b) => b.size / b.quota - a.size / a.quota);
  const share =
    fullest &&
    `${Math.floor((100 * fullest.size) / fullest.quota)}% of its quota of ${formatBytes(fullest.quota)}`;
  if (fullest && quotaStage(fullest.size, fullest.quota) > 0)
    return failed(`The database of ${namesOf([fullest.member])} is at ${share}.`);
  const unread = health.members.filter(
    (member) => !member.answer?.metrics && !member.answer?.status.quota && !quotaOf(member),
  );
  if (unread.length > 0) return unknown(`The quota of ${namesOf(unread)} cannot be read.`);
  if (health.members.length === 0) return unknown("etcd's size and quota cannot be read.");
  return ok(share ? `The fullest database is at ${share}.` : 'etcd reports no quota.');
}

/** Leaves out Quorate's own client certificates, on which the cluster does not depend. */
function clusterCertificates(facts: Facts): Certificate[] {
  return certificatesInUse(facts)
    .filter(({ use }) => use !== 'client' && use !== 'kubeconfig')
    .sort((a, b) => timeLeft(a, facts) - timeLeft(b, facts));
}

function describeEnd(certificate: Certificate, facts: Facts): string {
  const left = timeLeft(certificate, facts);
  const end = left < 0 ? `expired ${roughly(-left)} ago` : `ends in ${roughly(left)}`;
  return `Certificate ${code(certificate.subject)} ${end}. \`certs\` lists them all.`;
}

/** An open connection outlives its certificate, and a reboot ends the connection. */
export function hasNoneExpired(facts: Facts): Result | null {
  const expired = clusterCertificates(facts).find((one) => one.use !== 'kubelet' && timeLeft(one, facts) < 0);
  return expired ? failed(describeEnd(expired, facts)) : null;
}

export function certificatesLast(facts: Facts): Result {
  const all = clusterCertificates(facts);
  const [failing, ending] = [2, 1].map((stage) => all.find((one) => certificateStage(one, facts) >= stage));
  if (failing) return failed(describeEnd(failing, facts));
  const unread = [
    ...facts.health.members.flatMap((member) =>
      (['server', 'peer'] as const)
        .filter((use) =>
          member[use === 'peer' ? 'peerUrls' : 'clientUrls'].some((url) => /^https:/.test(url)),
        )
        .filter((use) => !all.some((one) => one.use === use && one.member === member.id))
        .map((use) => `${namesOf([member])} (etcd ${use})`),
    ),
    ...(facts.api.state === 'absent' || all.some(({ use }) => use === 'apiserver') ? [] : ['the API server']),
  ];
  if (unread.length > 0) return unknown(`No certificate could be read from ${listOf(unread)}.`);
  if (ending) return warning(describeEnd(ending, facts));
  const [first] = all;
  if (!first) return ok('No certificate is in use.');
  return ok(
    `Of ${plural(all.length, 'certificate')} seen, the first ends in ${roughly(timeLeft(first, facts))}.`,
  );
}

export function hasRecentBackup({ backups, backupMaxAge, gaps, observedAt }: Facts): Result {
  if (backups.state === 'absent') return unknown('Without a config there is no place to look for a backup.');
  if (backups.state !== 'known') return unseen('The backups cannot be listed', backups);
  const limit = backupMaxAge ?? DEFAULT_BACKUP_AGE_MS;
  const newest = backups.value.find(isGood);
  const age = newest ? Math.max(0, Date.parse(observedAt) - Date.parse(newest.at)) : Infinity;
  const seen = newest
    ? `The newest backup, ${code(newest.id)}, is ${formatDuration(age - (age % 1000))} old`
    : 'No usable backup is known';
  if (age <= limit) return newest?.verified ? ok(`${seen}.`) : warning(`${seen}, and is not verified.`);
  const gap = gaps.find(({ what }) => what === UNLISTED);
  if (gap) return unknown(`${seen}, and there may be others. ${gap.why}`);
  return failed(`${seen}. An upgrade needs one that is at most ${formatDuration(limit)} old.`);
}

export function admitsNewNode(facts: Facts): Result | null {
  const { webhooks, apiCounters } = facts;
  if (webhooks.state === 'absent') return null;
  if (webhooks.state !== 'known') return unseen('The webhooks cannot be listed', webhooks);
  const dead = deadWebhooksOf(facts);
  const results = webhooks.value.flatMap((webhook) => {
    const name = `Webhook ${code(webhook.name)}`;
    const isInTheWay = isCalledByJoin(webhook) && !webhook.selective;
    if (dead.includes(webhook)) {
      return isInTheWay || blocksWrites(webhook, facts)
        ? failed(`${name} is down and fails closed, so it would refuse writes that an upgrade needs.`)
        : warning(`${name} is down and fails closed.`);
    }
    if (!isInTheWay || webhook.openedByQuorate) return [];
    if (webhook.readyEndpoints === null && !valueOf(apiCounters))
      return unknown(`${name} could refuse a new node, and it is not known whether it is up.`);
    return webhook.readyEndpoints === 1
      ? warning(
          `${name} fails closed and has one endpoint. While that is drained, it would refuse a new node's writes.`,
        )
      : [];
  });
  return worstOf(results, ok('No webhook is seen to block a new node.'));
}

function isCalledByJoin({ resources, operations }: Webhook): boolean {
  return (
    resources.some((resource) => WRITTEN_BY_A_JOIN.test(resource)) &&
    operations.some((operation) => ['*', 'CREATE', 'UPDATE'].includes(operation))
  );
}
