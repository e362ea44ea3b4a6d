import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  type S3ClientConfig,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import { LRUCache } from 'lru-cache';
import type { Bucket } from '../../core/config/backups.js';
import { within } from '../../core/deadline.js';
import { codeOf, messageOf } from '../../core/errors.js';
import { proxies } from '../../core/proxy-settings.js';
import { blocksOf, type Chunks } from './part-file.js';
import { CALL_TIMEOUT_MS, deadline, MAX_FILES, type Place, TRANSFER_TIMEOUT_MS } from './place.js';

/** The least that S3 takes. Its 10,000 parts still hold the largest snapshot. */
const PART_BYTES = 5 * 2 ** 20;
const PARTS_AT_ONCE = 2;
const CONNECT_MS = 5000;
const SILENCE_MS = 60_000;
const PART_TIMEOUT_MS = 120_000;
/** No upload lasts this long, so no live one is ever taken for abandoned. */
const ABANDONED_MS = 2 * TRANSFER_TIMEOUT_MS;

/** A client holds connections and credentials, which a fleet shares. */
const clients = new LRUCache<string, Promise<S3Client>>({ max: 100 });

// Its notice about its own later releases is of no use to an operator, since package.json pins this one.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

export async function bucketPlace(bucket: Bucket): Promise<Place> {
  const key = `${bucket.endpoint} ${bucket.region}`;
  const client = clients.get(key) ?? clientFor(bucket);
  clients.set(key, client);
  return new BucketPlace(bucket, await client);
}

/** The SDK's own handler knows no proxy, but takes 20 MB less than undici's. */
async function requestHandler(): Promise<S3ClientConfig['requestHandler']> {
  if (!proxies().https) return { connectionTimeout: CONNECT_MS, socketTimeout: SILENCE_MS };
  const { UndiciHttpHandler } = await import('@smithy/undici-http-handler');
  const { proxyDispatcher } = await import('../../core/proxy.js');
  return new UndiciHttpHandler({
    dispatcher: proxyDispatcher({ connectTimeout: CONNECT_MS, headersTimeout: SILENCE_MS }),
  });
}

async function clientFor({ endpoint, region }: Bucket): Promise<S3Client> {
  return new S3Client({
    endpoint,
    forcePathStyle: endpoint !== undefined,
    region: region ?? (endpoint && (process.env.AWS_REGION || 'us-east-1')),
    followRegionRedirects: true,
    // Many S3-compatible stores refuse the SDK's checksum headers. The signature covers each body's SHA-256.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // The SDK's calls to STS use it too. Those for instance metadata and container credentials do not.
    requestHandler: await requestHandler(),
  });
}

class BucketPlace implements Place {
  readonly host = null;
  /** AWS refuses an upload without one to a bucket that has Object Lock. */
  readonly #checksum: { ChecksumAlgorithm?: 'CRC32' };

  constructor(
    private readonly bucket: Bucket,
    private readonly client: S3Client,
  ) {
    this.#checksum = bucket.endpoint ? {} : { ChecksumAlgorithm: 'CRC32' };
  }

  where(name = ''): string {
    return `s3://${this.bucket.bucket}/${this.bucket.prefix}${name}`;
  }

  async list(startingWith: string): ReturnType<Place['list']> {
    const { bucket: Bucket, prefix } = this.bucket;
    const files = [];
    let ContinuationToken: string | undefined;
    for (let pages = 0; pages < MAX_FILES / 1000; pages++) {
      const command = new ListObjectsV2Command({ Bucket, Prefix: prefix + startingWith, ContinuationToken });
      const page = await call((options) => this.client.send(command, options));
      // A web server that is no S3 store answers 200 as well, and must not pass for an empty bucket.
      if (page.Name === undefined && !page.Contents) throw new Error('its answer is not a list of objects');
      for (const { Key = '', Size = 0, LastModified, ETag } of page.Contents ?? []) {
        const modifiedMs = LastModified?.getTime() ?? 0;
        files.push({ name: Key.slice(prefix.length), bytes: Size, modifiedMs, version: unquoted(ETag) });
      }
      ContinuationToken = page.NextContinuationToken;
      if (!ContinuationToken) return { files, gaps: [] };
    }
    return { files, gaps: [`it has more than ${files.length} files`] };
  }

  head(name: string, bytes: number): Promise<Buffer> {
    const command = new GetObjectCommand({ ...this.#object(name), Range: `bytes=0-${bytes - 1}` });
    return call(async (options) => {
      const { Body, ContentLength = Infinity } = await this.client.send(command, options);
      if (ContentLength <= bytes) return buffer(Body as Readable);
      (Body as Readable).on('error', () => undefined).destroy();
      throw new Error('the store does not serve a range of an object');
    });
  }

  async *read(name: string, signal?: AbortSignal): AsyncGenerator<Buffer> {
    const abortSignal = deadline(TRANSFER_TIMEOUT_MS, signal);
    const command = new GetObjectCommand(this.#object(name));
    const { Body } = await call(() => this.client.send(command, { abortSignal }));
    const body = Body as Readable;
    const chunks = body[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
    try {
      for (;;) {
        // The SDK's timeouts end with the headers.
        const next = await within(SILENCE_MS, 'the store', chunks.next());
        if (next.done) return;
        yield next.value;
      }
    } catch (error) {
      throw new Error(`the download broke off (${messageOf(error)})`, { cause: error });
    } finally {
      body.destroy();
    }
  }

  /** Sends parts from a few buffers in turn, so that memory stays flat. */
  async write(name: string, chunks: Chunks, signal?: AbortSignal): Promise<string> {
    const object = this.#object(name);
    const parts: Promise<CompletedPart>[] = [];
    let upload: (typeof object & { UploadId: string | undefined }) | undefined;
    try {
      for await (const Body of blocksOf(chunks, PART_BYTES, PARTS_AT_ONCE + 1)) {
        if (!upload && Body.length < PART_BYTES) {
          const put = new PutObjectCommand({ ...object, ...this.#checksum, Body });
          return unquoted(
            (await call((options) => this.client.send(put, options), PART_TIMEOUT_MS, signal)).ETag,
          );
        }
        if (!upload) {
          const create = new CreateMultipartUploadCommand({ ...object, ...this.#checksum });
          upload = {
            ...object,
            UploadId: (await call((options) => this.client.send(create, options))).UploadId,
          };
        }
        await parts[parts.length - PARTS_AT_ONCE];
        const PartNumber = parts.length + 1;
        const part = new UploadPartCommand({ ...upload, ...this.#checksum, PartNumber, Body });
        const sent = call((options) => this.client.send(part, options), PART_TIMEOUT_MS, signal).then(
          ({ ETag, ChecksumCRC32 }) => ({
            PartNumber,
            ETag,
            ...(!this.bucket.endpoint && { ChecksumCRC32 }),
          }),
        );
        sent.catch(() => undefined);
        parts.push(sent);
      }
      const complete = new CompleteMultipartUploadCommand({
        ...object,
        UploadId: upload?.UploadId,
        MultipartUpload: { Parts: await Promise.all(parts) },
      });
      return unquoted((await call((options) => this.client.send(complete, options), PART_TIMEOUT_MS)).ETag);
    } catch (error) {
      // A part that arrives after the abort would stay.
      await Promise.allSettled(parts);
      if (upload) await this.#abort(object.Key, upload.UploadId).catch(() => undefined);
      throw error;
    }
  }

  async remove(name: string): Promise<void> {
    await call((options) => this.client.send(new DeleteObjectCommand(this.#object(name)), options));
  }

  async tidy(startingWith: string): Promise<void> {
    const { Bucket, Key: Prefix } = this.#object(startingWith);
    const command = new ListMultipartUploadsCommand({ Bucket, Prefix });
    const { Uploads = [] } = await call((options) => this.client.send(command, options));
    for (const { Key, UploadId, Initiated } of Uploads)
      if (Initiated && Date.now() - Initiated.getTime() > ABANDONED_MS) await this.#abort(Key, UploadId);
  }

  async #abort(Key: string | undefined, UploadId: string | undefined): Promise<void> {
    const command = new AbortMultipartUploadCommand({ Bucket: this.bucket.bucket, Key, UploadId });
    await call((options) => this.client.send(command, options));
  }

  #object(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket.bucket, Key: this.bucket.prefix + name };
  }
}

/** The SDK's signal does not cover its search for credentials, so the wait has a limit of its own. */
async function call<T>(
  send: (options: { abortSignal: AbortSignal }) => Promise<T>,
  ms = CALL_TIMEOUT_MS,
  signal?: AbortSignal,
): Promise<T> {
  const request = new AbortController();
  function abort(): void {
    request.abort();
  }
  signal?.throwIfAborted();
  signal?.addEventListener('abort', abort);
  try {
    return await within(ms, 'the store', send({ abortSignal: request.signal }));
  } catch (error) {
    abort();
    const { name } = error as Error;
    const [why = ''] = messageOf(error).split('\n');
    if (name === 'CredentialsProviderError')
      throw new Error(`no AWS credentials were found (${why})`, { cause: error });
    // undici's handler calls a closed connection `RequestTimeout`, as if the store had said so.
    const isOwn = name.endsWith('Error') || codeOf(error) === 'UND_ERR_SOCKET';
    throw new Error(isOwn ? why : `${name}: ${why}`, { cause: error });
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

function unquoted(etag = ''): string {
  return etag.replaceAll('"', '');
}
