import { z } from 'zod';
import { formatDuration, HOUR_MS } from '../../core/duration.js';
import type { NoticeOf } from '../../core/notice.js';
import { clip, code, listOf, unique } from '../../core/words.js';
import { chunk, line, literal, richText, type View } from './blocks.js';

/** A note of the watcher or of a person, or an audit line. */
const entrySchema = z.object({
  at: z.string(),
  text: z.string().optional(),
  plan: z.string().optional(),
  action: z.string().optional(),
  member: z.string().nullish(),
  subject: z.string().optional(),
  membersBefore: z.array(z.object({ id: z.string(), name: z.string().nullish() })).default([]),
  event: z.string().optional(),
  approvers: z.array(z.string()).default([]),
  by: z.string().optional(),
  command: z.string().optional(),
  result: z.string().optional(),
  snapshot: z.object({ path: z.string(), sha256: z.string() }).optional(),
});
type Entry = z.infer<typeof entrySchema>;

export interface History {
  cluster: string;
  lines: string[];
  /** The latest one. */
  incident: { openedAt: number; closedAt: number | null } | null;
  /** The cluster as it was last seen. */
  row: { headline: string; looseEnds: string[] } | null;
  snoozed: boolean;
  /** By Slack id, for `peopleIn(lines)`. */
  names: Map<string, string>;
}

/** What led up to an incident belongs in its post-mortem. */
const LEAD_IN_MS = HOUR_MS;
/** With the loose ends, this keeps the file under Slack's 1 MB for a snippet. */
const MAX_TABLE_BYTES = 600_000;
const MAX_LOOSE_ENDS = 100;
const MAX_CELL = 1000;
/** A bare address becomes a link however it is escaped, except in code. */
const CODE_OR_ADDRESS = /(`[^`]+`|(?<![^\s`])[^\s`]*(?::\/\/|www\.|@)[^\s`]*)/i;

/** A user's id, bare or as a mention. The digit tells it from a word in capitals. */
const USER_ID = /(?:<@|@|\b)([UW](?=[A-Z]*\d)[A-Z0-9]{8,14})\b(?:(?<=<@\w+)>)?/g;

/** The Slack ids to find names for: those who acted, and then those who are only spoken of. */
export function peopleIn(lines: string[]): string[] {
  const entries = entriesOf(lines).reverse();
  return unique([
    ...entries.flatMap(({ by, approvers }) => (by ? [by, ...approvers] : approvers)),
    ...entries.flatMap(({ text, result }) =>
      [...`${text} ${result}`.matchAll(USER_ID)].map(([, id = '']) => id),
    ),
  ]);
}

function entriesOf(lines: string[]): Entry[] {
  return lines.flatMap((json) => entrySchema.safeParse(JSON.parse(json)).data ?? []);
}

/** The latest incident and all that came after it. With no incident, all that is kept. */
export function timelineMarkdown(history: History): string {
  const { cluster, lines, incident, names } = history;
  const from = incident ? incident.openedAt - LEAD_IN_MS : 0;
  const all = entriesOf(lines)
    .filter(({ at }) => Date.parse(at) >= from)
    .map((entry) => withNames(entry, names));
  const rows = newest(all.map((entry) => `| ${utc(Date.parse(entry.at))} | ${inert(describe(entry))} |`));
  const ending = incident?.closedAt
    ? `recovered ${utc(incident.closedAt)}, after ${formatDuration(incident.closedAt - incident.openedAt)}`
    : 'still open';
  const looseEnds = unique(looseEndsOf(history, all)).slice(0, MAX_LOOSE_ENDS);
  return [
    `# Timeline of ${inert(cluster)}`,
    incident
      ? `Incident opened ${utc(incident.openedAt)}, ${ending}. All times are UTC.`
      : 'No incident is recorded. All times are UTC.',
    ...(all.length > rows.length ? [`The first ${all.length - rows.length} events are left out.`] : []),
    ['| Time (UTC) | Event |', '| --- | --- |', ...rows].join('\n'),
    '## Loose ends',
    `${looseEnds.map((text) => `- ${inert(text)}`).join('\n') || 'None.'}\n`,
  ].join('\n\n');
}

function newest(rows: string[]): string[] {
  let room = MAX_TABLE_BYTES;
  return rows.slice(rows.findLastIndex((row) => (room -= Buffer.byteLength(row)) < 0) + 1);
}

/** A command keeps its ids, so that it still runs. A member that never started has no name. */
function withNames(entry: Entry, names: Map<string, string>): Entry {
  const { text, result, by, approvers, member, membersBefore } = entry;
  function person(id: string): string {
    return names.get(id) ?? id;
  }
  function memberName(id: string): string {
    return membersBefore.find((each) => each.id === id)?.name || id;
  }
  function named(prose?: string): string | undefined {
    return prose
      ?.replace(USER_ID, (written, id: string) => names.get(id) ?? written)
      .replace(/`([0-9a-f]+)`/g, (_, id: string) => code(memberName(id)));
  }
  return {
    ...entry,
    text: named(text),
    result: named(result),
    by: by && person(by),
    approvers: approvers.map(person),
    member: entry.subject ?? (member && memberName(member)),
  };
}

function describe({
  text,
  plan = '',
  action,
  member,
  event,
  approvers,
  by,
  command,
  result,
  snapshot,
}: Entry): string {
  if (text) return by ? `${by}: ${text}` : text;
  const who = by ?? (event === 'approved' || event === 'approval' ? listOf(approvers) : '');
  return [
    `Plan ${plan.slice(0, 8)}, \`${action}${member ? ` ${member}` : ''}\`: ${event}${who ? ` (${who})` : ''}.`,
    event === 'proposed' && command && `Command: ${code(command)}`,
    result,
    snapshot && `Snapshot \`${snapshot.path}\`, SHA-256 \`${snapshot.sha256}\`.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function looseEndsOf({ incident, row, snoozed }: History, entries: Entry[]): string[] {
  const latest = new Map(
    entries
      .filter(({ plan, event }) => plan && event !== 'refused' && event !== 'observed')
      .map((entry) => [entry.plan, entry]),
  );
  const unsettled = [...latest.values()].filter(
    ({ event = '' }) => !['succeeded', 'aborted', 'rejected', 'expired'].includes(event),
  );
  return [
    ...(incident?.closedAt === null ? [`The incident is open. ${row?.headline ?? ''}`] : []),
    ...(row?.looseEnds ?? []),
    ...(snoozed ? ['Pages are snoozed.'] : []),
    ...unsettled.map(describe),
    ...entries.flatMap(({ snapshot }) =>
      snapshot
        ? [`The snapshot \`${snapshot.path}\` holds every Secret. Delete it when it is not needed.`]
        : [],
    ),
  ];
}

function utc(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

/** One table cell in which text from a log or an alert cannot become a link, an image or HTML. */
function inert(text: string): string {
  return clip(text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/\p{Cf}/gu, ''), MAX_CELL)
    .split(CODE_OR_ADDRESS)
    .map((piece, index) => {
      if (index % 2 === 0) return piece.replace(/[\\`*_[\]<>|&~$]/g, '\\$&');
      // Renderers disagree on an escaped bar in code, and one that splits the cell there ends the code too.
      return `\`${piece.replaceAll('`', '').replaceAll('|', '¦')}\``;
    })
    .join('');
}

/** Shown only where the file itself could not be sent. */
export function fileView({ text, content }: NoticeOf<'file'>): View {
  const lines = content.split('\n').map((each) => ({ text: `${each}\n` }));
  const parts = chunk(lines, 2 * MAX_CELL).map((run) => literal(run.map((each) => each.text).join('')));
  return {
    text,
    blocks: richText(line(`${text} The file could not be uploaded, so here is its text.`), parts),
  };
}
