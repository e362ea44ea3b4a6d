import { formatDuration } from '../core/duration.js';
import { messageOf, UserError } from '../core/errors.js';
import { pressAuditLine } from '../core/incidents/recovery.js';
import type { Notice } from '../core/notice.js';
import { replyIn } from '../core/thread.js';
import { redact } from '../core/redact.js';
import { type Report, reportOf } from '../core/report.js';
import { describeQuestion, type Request, REQUEST_TTL_MS } from '../core/store/jobs.js';
import { suggest } from '../core/suggest.js';
import { clip, code } from '../core/words.js';
import { catalogueOf } from '../playbooks/engine/catalogue.js';
import { signaturesOf } from '../playbooks/engine/diagnose.js';
import { factsOf } from '../playbooks/engine/facts.js';
import { requestFor } from '../playbooks/subject.js';
import { backupsNotice } from './backups/notice.js';
import { clusterCertificates, fleetCertificates } from './certs.js';
import type { Context } from './context.js';
import { whyNotPressed } from './fixes/authorise.js';
import { rolloutWithHistory } from './incidents/churn.js';
import { diagnosePaste, readPaste } from './read/paste.js';
import { safetyNotice } from './safety.js';
import { spaceNotice } from './space/jobs.js';
import { statusOf } from './status.js';
import { commit } from './watch/commit.js';
import { examine, TOGETHER } from './watch/pass.js';

const OVERDUE_MS = 30_000;
const BRIEF = { brief: true };

/** Answers a person. Whatever happens, even to this process, the request's message ends up saying something true. */
export async function answer(context: Context, request: Request): Promise<void> {
  const { store, log } = context;
  const { thread, kind } = request;
  const cluster = 'cluster' in request ? request.cluster : undefined;
  const question = describeQuestion(request);

  function say(text: string, afterMs = 0): Promise<void> {
    return store.outbox.put(
      thread.key,
      thread.address,
      { kind: 'text', text },
      { afterMs, brief: afterMs === 0 },
    );
  }

  if (Date.now() - request.askedAt > REQUEST_TTL_MS) {
    return say(`No worker picked up ${question} within ${formatDuration(REQUEST_TTL_MS)}. Please ask again.`);
  }
  // Redis runs a connection's commands in order, so the answer replaces this without waiting for it.
  say(`A worker took ${question} and has not answered. It is slow, or it has stopped.`, OVERDUE_MS).catch(
    (error: unknown) => log.warn({ error, cluster, kind }, 'a request was not marked as taken'),
  );
  try {
    await serve(context, request);
  } catch (error) {
    if (error instanceof UserError && error.code !== 'config') return say(redact(error.message));
    log.error({ error, cluster, kind }, 'request failed');
    const cause = error instanceof UserError ? "the worker's set-up is wrong" : 'the worker met a fault';
    await say(`No answer for ${code(cluster ?? kind)}, because ${cause}: ${redact(messageOf(error))}`);
  }
}

async function serve(context: Context, request: Request): Promise<void> {
  const { outbox, incidents } = context.store;
  const { thread } = request;
  const { key, address } = thread;
  if (request.kind === 'explain') return explain(context, request);
  if (request.kind === 'playbooks') return outbox.put(key, address, lookUp(context, request.id), BRIEF);
  if ('clusters' in request) {
    const report = await fleetCertificates(context, request.clusters);
    return outbox.put(key, address, { kind: 'certificates', report }, BRIEF);
  }

  const target = context.target(request.cluster);
  switch (request.kind) {
    case 'ack':
      return commit(context, target, { kind: 'ack', thread, by: address.user ?? '' });
    case 'state':
    case 'diagnose': {
      const look = await examine(context, target, 'deep', TOGETHER);
      return commit(context, target, { kind: request.kind, look, thread });
    }
    case 'recover': {
      const look = await examine(context, target, 'deep', TOGETHER);
      return commit(context, target, { kind: 'recover', look, thread, member: request.member });
    }
    case 'press': {
      const why = whyNotPressed(context, request, request.signature);
      if (!why) return commit(context, target, { kind: 'press', press: request, thread });
      await context.store.journal.add(context.group, pressAuditLine(request, 'refused', why, Date.now()));
      throw new UserError('input', `The click did nothing: ${why}.`);
    }
    case 'propose': {
      const look = await examine(context, target, 'deep', TOGETHER);
      const asked = {
        ...requestFor(request.action, request.member, look.facts),
        label: request.member ?? '',
      };
      return commit(context, target, { kind: 'fix', look, thread, asked });
    }
    case 'certs': {
      const report = await clusterCertificates(context, target);
      return outbox.put(key, address, { kind: 'certificates', report }, BRIEF);
    }
    case 'backups':
      return outbox.put(key, address, await backupsNotice(context, target), BRIEF);
    case 'space':
      return outbox.put(key, address, await spaceNotice(context, target, request.askedAt), BRIEF);
    case 'check':
      return outbox.put(key, address, await safetyNotice(context, target, request.question), BRIEF);
    case 'status':
      return outbox.put(key, address, await statusOf(context, target), BRIEF);
    case 'members': {
      const [observation, state] = await Promise.all([
        context.observer.observeTogether(target, 'quick'),
        incidents.state(target.name),
      ]);
      const report = reportOf(observation, []);
      // The same count as the cluster's threads and cards give.
      report.rollout = rolloutWithHistory(state, factsOf(observation), report.rollout, Date.now());
      return outbox.put(key, address, { kind: 'members', report }, BRIEF);
    }
  }
}

async function explain(
  { store, playbooks }: Context,
  { pasteId, unread, thread }: Extract<Request, { kind: 'explain' }>,
): Promise<void> {
  const pastes = await store.pastes.get(pasteId);
  if (!pastes) throw new UserError('input', 'The text is no longer kept. Please ask again.');
  const inputs = pastes.map(({ name, text }) => ({ name, chunks: [Buffer.from(text)] }));
  const seen = diagnosePaste(await readPaste(inputs, signaturesOf(playbooks)), playbooks);
  // A saved Observation names a cluster, but anybody can write one. It binds no thread and gets no fix.
  const report: Report = {
    ...seen,
    origin: 'paste',
    cluster: null,
    findings: seen.findings.map((finding) => ({ ...finding, fix: null })),
    unchecked: [...unread, ...seen.unchecked],
  };
  await store.outbox.put(thread.key, thread.address, { kind: 'explanation', report }, BRIEF);
  if (report.findings.length > 0) {
    await store.outbox.put(
      `${thread.key}:findings`,
      replyIn(thread),
      {
        kind: 'findings',
        report,
        fixNotes: [],
      },
      BRIEF,
    );
  }
  await store.pastes.forget(pasteId);
}

function lookUp({ playbooks }: Context, id: string | null): Notice {
  const entries = catalogueOf(playbooks);
  if (id === null) return { kind: 'catalogue', entries };
  const entry = entries.find((each) => each.id === id.toLowerCase());
  if (entry) return { kind: 'playbook', entry };
  const ids = entries.map((each) => each.id);
  return { kind: 'no-playbook', text: `There is no playbook ${code(clip(id, 80))}. ${suggest(id, ids)}` };
}
