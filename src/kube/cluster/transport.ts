// The one place that talks to the API server. It can only GET, and follows no redirect.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { gunzipSync } from 'node:zlib';
import { codeOf } from '../../text/input-error.js';
import { steadyNow } from '../../text/time.js';
import type { Prepared } from '../credentials/connection.js';
import { readBytes, type Room } from '../read-bytes.js';

export interface Response {
  status: number;
  mediaType: string;
  retryAfter: string | undefined;
  /** Its `Date` header less the steady clock. */
  clockOffset: number | null;
  /** Null if it is over the limit. */
  body: Buffer | null;
}

export interface Get {
  path: string;
  headers: Record<string, string>;
  signal: AbortSignal;
  room: Room;
  /** How many bytes to read, after decompression. */
  most: number;
  onBytes: (count: number) => void;
}

export async function get(
  { server, options, answered }: Prepared,
  { path, headers, signal, room, most, onBytes }: Get,
): Promise<Response> {
  // Appended, not resolved: the server URL may have a path of its own, as under Rancher.
  const url = `${server.origin}${server.pathname.replace(/\/+$/, '')}${path}`;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const client = server.protocol === 'https:' ? https : http;
    client
      .get(url, { ...options, headers: { ...options.headers, ...headers }, signal }, resolve)
      .on('error', reject);
  });
  const status = response.statusCode ?? 0;
  answered(status);
  const clockOffset = Date.parse(response.headers.date ?? '') - steadyNow();
  const sent = await readBytes(response, most, room, onBytes);
  return {
    status,
    mediaType: (response.headers['content-type'] ?? '').replace(/;.*/, '').trim().toLowerCase(),
    retryAfter: response.headers['retry-after'],
    clockOffset: Number.isNaN(clockOffset) ? null : clockOffset,
    body: sent && response.headers['content-encoding'] === 'gzip' ? unzip(sent, most) : sent,
  };
}

/** All at once, which takes half the CPU of a stream. Null if it is over the limit. */
function unzip(zipped: Buffer, most: number): Buffer | null {
  try {
    return gunzipSync(zipped, { maxOutputLength: most });
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return null;
    throw error;
  }
}
