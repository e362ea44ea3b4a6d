import { caveatOf, headline, toneOf } from '../../core/describe.js';
import { HOUR_MS } from '../../core/duration.js';
import { isTrouble } from '../../core/finding.js';
import type { Followed } from '../../core/incidents/followed.js';
import { nextStepOf } from '../../core/incidents/recovery.js';
import type { Notice, NoticeOf } from '../../core/notice.js';
import type { Report } from '../../core/report.js';
import { sha256 } from '../../core/signing.js';
import type { Priority } from '../../core/store/outbox.js';
import { type Address, replyIn, type Thread } from '../../core/thread.js';
import { checklistKeyOf, checklistNotice } from './checklist.js';
import { keyOf } from './findings.js';
import { beginsWithChecklist } from './recovery.js';
import { isLive, type Message, type Step } from './step.js';

/** A summary in which only times have changed is edited after a tenth of its age, within these bounds. */
const REFRESH_MS = { least: 120_000, most: HOUR_MS };
const DURATION = /\b(?:\d+(?:ms|[dhms]))+\b/g;

/** The summary, findings, members and checklist of a thread, as far as they differ from what it shows. */
export function drawThread(step: Step, followed: Followed, report: Report, priority?: Priority): Message[] {
  const { now, state } = step;
  const { thread, fixNotes, shown } = followed;
  const live = isLive(followed) && !state.unable?.told;
  const first = followed.shownAt === 0;
  const refreshMs = Math.min(REFRESH_MS.most, Math.max(REFRESH_MS.least, (now - followed.openedAt) / 10));
  const due = now - followed.shownAt > refreshMs;
  // A thread that ends with its first message costs Redis little.
  const posting = { priority: priority ?? (first ? 'answer' : 'routine'), brief: first && !isLive(followed) };

  function message(key: string, address: Address, notice: Notice, ...gist: unknown[]): Message[] {
    const digest = sha256(JSON.stringify([live, ...gist]).replace(DURATION, '')).slice(0, 16);
    if (shown[key] === digest && !(due && key === thread.key)) return [];
    shown[key] = digest;
    if (key === thread.key) followed.shownAt = now;
    return [{ key, address, notice, ...posting }];
  }

  const summary = { ...summaryOf(step, followed, report), live };
  const standing = [
    headline(report),
    toneOf(report),
    report.looseEnds,
    summary.report.restore,
    caveatOf(report),
    report.unchecked.map(({ what }) => what),
  ];
  const described = report.findings.map(({ summary, steps, lastSeenAt }) => [summary, steps, lastSeenAt]);
  const past = followed.findings.filter(({ endedAt }) => endedAt !== null);
  const notes = report.findings.map((finding) => fixNotes[keyOf(finding)] ?? null);
  const [findingsKey, membersKey] = [`${thread.key}:findings`, `${thread.key}:members`];
  const hasFindings =
    !followed.asked &&
    (followed.findings.length > 0 || findingsKey in shown || (first && report.findings.length > 0));
  const members = report.members.map(({ id, state, leader, learner }) => [id, state, leader, learner]);
  return [
    ...message(thread.key, thread.address, summary, standing, described, { ...summary, report: null }),
    ...(hasFindings
      ? message(
          findingsKey,
          replyIn(thread),
          { kind: 'findings', report, fixNotes: notes, past, live },
          described,
          notes,
          past,
        )
      : []),
    ...(members.length > 0 || membersKey in shown
      ? message(membersKey, replyIn(thread), { kind: 'members', report, live }, standing, members)
      : []),
    ...checklistMessage(),
  ];

  function checklistMessage(): Message[] {
    if (state.recovery?.threadKey !== thread.key) return [];
    const notice = { ...checklistNotice(step, state.recovery), live };
    const drawn = message(checklistKeyOf(state.recovery), replyIn(thread), notice, { ...notice, at: null });
    // Somebody is waiting for the tick.
    return drawn.map((each) => ({ ...each, priority: priority ?? 'answer' }));
  }
}

/** A checklist that nobody has begun does not displace the first step against another cause. */
function checklistLead(
  { state: { recovery }, world }: Step,
  followed: Followed,
  report: Report,
): NoticeOf<'summary'>['checklist'] {
  const next = recovery && nextStepOf(recovery.checklist);
  if (!recovery || !next || followed.asked || !isLive(followed)) return undefined;
  const cause = report.findings.find(isTrouble);
  const isFallback = recovery.workedAt === null && cause !== undefined && !beginsWithChecklist(cause);
  const isHere = recovery.threadKey === followed.thread.key;
  return {
    next: next.title,
    isFallback,
    elsewhere: isHere ? undefined : world.posted.get(recovery.threadKey),
  };
}

function summaryOf(step: Step, followed: Followed, report: Report): NoticeOf<'summary'> {
  const { state, world } = step;
  const { thread, asked, fixNote, findings, causes, fixes, openedAt, endedAt } = followed;
  const incident = state.incident?.thread.key === thread.key ? state.incident : null;
  const closedAt = incident?.closedAt ?? endedAt;
  const over = findings.filter(({ key, endedAt }) => endedAt !== null && causes.includes(key));
  return {
    kind: 'summary',
    // An incident may outlast the day for which a look reports its restore.
    report: incident?.restore ? { ...report, restore: incident.restore } : report,
    fixNote,
    asked: asked ?? undefined,
    checklist: checklistLead(step, followed, report),
    before: incident?.before ?? undefined,
    owner: incident?.owner ?? undefined,
    snooze: (isLive(followed) && world.snooze) || undefined,
    past:
      over.length > 0 || (incident && closedAt !== null && incident.known.length > 0)
        ? { causes: over, fixes, lastedMs: closedAt === null ? null : closedAt - openedAt }
        : undefined,
  };
}

/** Answers a question with the state as of now. It is never edited, and points to the thread that is. */
export function drawAnswer(
  step: Step,
  { key, address }: Thread,
  report: Report,
  followed?: Followed,
): Message {
  const followedIn = followed && isLive(followed) ? step.world.posted.get(followed.thread.key) : undefined;
  const notice: NoticeOf<'summary'> = followed
    ? {
        ...summaryOf(step, followed, report),
        ofIncident: followed.thread.key === step.state.incident?.thread.key && isLive(followed),
        followedIn,
        inThread: followedIn && followedIn.channel === address.channel && followedIn.ts === address.threadTs,
      }
    : { kind: 'summary', report, fixNote: null };
  return { key, address, notice, brief: true };
}
