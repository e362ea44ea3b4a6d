import { HOUR_MS } from '../../core/duration.js';
import type { Chunks } from './part-file.js';

/** Of one place. */
export const MAX_FILES = 20_000;
export const CALL_TIMEOUT_MS = 15_000;
export const TRANSFER_TIMEOUT_MS = HOUR_MS;

export interface StoredFile {
  /** What follows the place's folder or prefix. */
  name: string;
  bytes: number;
  modifiedMs: number;
  /** Changes whenever the file is written. */
  version: string;
}

/** A folder, or a prefix in a bucket. Every call has a deadline. */
export interface Place {
  /** The machine whose disk it is. Null for a bucket. */
  host: string | null;
  /** A path or an `s3://` URL. */
  where: (name?: string) => string;
  /** The files whose names start so, and why any were missed. */
  list: (startingWith: string) => Promise<{ files: StoredFile[]; gaps: string[] }>;
  /** Up to that many bytes from the start of a file that is not empty. */
  head: (name: string, bytes: number) => Promise<Buffer>;
  read: (name: string, signal?: AbortSignal) => AsyncIterable<Buffer>;
  /** The file appears whole or not at all. Returns its version. */
  write: (name: string, chunks: Chunks, signal?: AbortSignal) => Promise<string>;
  remove: (name: string) => Promise<void>;
  /** Ends the uploads, of files whose names start so, that a crash left open. */
  tidy?: (startingWith: string) => Promise<void>;
}

export function deadline(ms: number, signal?: AbortSignal): AbortSignal {
  const limit = new AbortController();
  // Not `AbortSignal.timeout`, which Node 20 can collect as garbage while only `any` refers to it.
  setTimeout(() => limit.abort(new Error(`no answer within ${ms / 1000} s`)), ms).unref();
  return signal ? AbortSignal.any([signal, limit.signal]) : limit.signal;
}
