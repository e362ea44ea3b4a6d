import type { LogLine } from '../../core/observation/traces.js';
import { mayHavePrinted } from './programs.js';
import type { SeenLine, Signal, Strength } from './signal.js';

const STRONGEST_FIRST: readonly Strength[] = ['proof', 'failure', 'retry', 'hint', 'context'];

export function matches({ literal, pattern, except, program }: Signal, line: LogLine): boolean {
  const { text } = line;
  return (
    text.includes(literal) &&
    (pattern?.test(text) ?? true) &&
    !except?.test(text) &&
    [program].flat().some((each) => mayHavePrinted(each, line))
  );
}

/** The lines that match any of the signals, oldest first. */
export function linesOf(signals: readonly Signal[], lines: readonly LogLine[]): SeenLine[] {
  if (lines.length === 0) return [];
  // Nearly every signal is in no line, and its literal alone is far cheaper to try.
  const present = signals.filter(({ literal }) => lines.some(({ text }) => text.includes(literal)));
  if (present.length === 0) return [];
  const seen = lines.flatMap((line): SeenLine[] => {
    const strengths = present.filter((signal) => matches(signal, line)).map(({ strength }) => strength);
    const strength = STRONGEST_FIRST.find((each) => strengths.includes(each));
    return strength ? [{ ...line, strength }] : [];
  });
  // Where a line has no time, the order of the text is all there is to go by.
  return seen.every(({ lastAt }) => lastAt)
    ? seen.sort((a, b) => Date.parse(a.lastAt ?? '') - Date.parse(b.lastAt ?? ''))
    : seen;
}

/** All that a playbook gets to see of the logs. */
export function seenBy<Name extends string>(
  signals: Record<Name, readonly Signal[]>,
  lines: readonly LogLine[],
): Record<Name, SeenLine[]> {
  const seen = {} as Record<Name, SeenLine[]>;
  for (const name in signals) seen[name] = linesOf(signals[name], lines);
  return seen;
}
