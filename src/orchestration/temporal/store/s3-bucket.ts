import { setTimeout as delay } from 'node:timers/promises'
import { AwsV4Signer } from 'aws4fetch'
import { DomUtils, parseDocument } from 'htmlparser2'
import { rootCauseOf, SlotwiseError } from '../../../base/index.js'
import { type Bucket, mapBounded } from './bucket.js'

const TRIES = 4

/** Each is read from AWS's own environment variable unless set. */
export interface S3Settings {
  /** Of storage that is not AWS's. */
  endpoint?: string
  region?: string
  accessKeyId?: string
  secretAccessKey?: string
  sessionToken?: string
}

interface Reply {
  status: number
  body: Buffer
}

/** `s3://bucket/prefix`, on AWS or on anything that speaks its protocol. */
export class S3Bucket implements Bucket {
  readonly #location: string
  readonly #base: string
  readonly #prefix: string
  readonly #signing: { accessKeyId: string; secretAccessKey: string; sessionToken?: string; region: string }
  readonly #signingKeys = new Map<string, ArrayBuffer>()

  constructor(location: string, settings: S3Settings = {}) {
    const { env } = process
    const {
      endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL,
      region = env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1',
      accessKeyId = env.AWS_ACCESS_KEY_ID,
      secretAccessKey = env.AWS_SECRET_ACCESS_KEY,
      sessionToken = settings.accessKeyId ? undefined : env.AWS_SESSION_TOKEN || undefined,
    } = settings
    const [, bucket, prefix = ''] = /^s3:\/\/([\w.-]+)(?:\/+(.*?)\/*)?$/i.exec(location) ?? []
    if (!bucket) throw new SlotwiseError('usage/store', `"${location}" is not of the form s3://bucket/prefix.`)
    if (!accessKeyId || !secretAccessKey)
      throw new SlotwiseError('usage/store', `There are no credentials for ${location}.`, {
        hint: 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
      })
    if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
      throw new SlotwiseError('usage/store', `The S3 endpoint "${endpoint}" is not an http or https URL.`)
    // AWS's certificate does not cover a bucket with a dot in its name as a host.
    const server = endpoint?.replace(/\/+$/, '') || (bucket.includes('.') && `https://s3.${region}.amazonaws.com`)
    this.#base = server ? `${server}/${bucket}` : `https://${bucket}.s3.${region}.amazonaws.com`
    this.#prefix = prefix && `${prefix}/`
    this.#location = `s3://${bucket}/${this.#prefix}`
    this.#signing = { accessKeyId, secretAccessKey, sessionToken, region }
  }

  async read(key: string, bytes?: number): Promise<Buffer | undefined> {
    const headers = bytes === undefined ? undefined : { range: bytes < 0 ? `bytes=${bytes}` : `bytes=0-${bytes - 1}` }
    const reply = await this.#send('GET', this.#urlOf(key), { headers })
    if (reply.status === 404 && textsOf(reply.body, 'Code')[0] !== 'NoSuchBucket') return undefined
    return this.#bodyOf(reply, 'read', key)
  }

  async write(key: string, data: string | Uint8Array): Promise<void> {
    this.#bodyOf(await this.#send('PUT', this.#urlOf(key), { body: data }), 'write', key)
  }

  async list(folder: string, start = ''): Promise<string[]> {
    const within = `${this.#prefix}${folder}/`
    const names: string[] = []
    let token: string | undefined
    do {
      const fields = { 'list-type': '2', delimiter: '/', prefix: within + start, 'continuation-token': token }
      const query = Object.entries(fields).flatMap(([name, value]) =>
        value ? `${name}=${encodeURIComponent(value)}` : [],
      )
      const page = this.#bodyOf(await this.#send('GET', `${this.#base}/?${query.join('&')}`), 'read', folder)
      for (const key of [...textsOf(page, 'Key'), ...textsOf(page, 'CommonPrefixes')])
        names.push(key.trim().slice(within.length).replace(/\/$/, ''))
      token = textsOf(page, 'NextContinuationToken')[0]
    } while (token)
    return names.filter(Boolean)
  }

  async remove(key: string): Promise<void> {
    const reply = await this.#send('DELETE', this.#urlOf(key))
    if (reply.status !== 404) this.#bodyOf(reply, 'write', key)
  }

  async removeFolder(folder: string): Promise<void> {
    await mapBounded(await this.list(folder), (name) => this.remove(`${folder}/${name}`))
  }

  placeOf(key: string): string {
    return this.#location + key
  }

  #urlOf(key: string): string {
    return `${this.#base}/${(this.#prefix + key).split('/').map(encodeURIComponent).join('/')}`
  }

  async #send(
    method: string,
    url: string,
    { headers, body }: { headers?: Record<string, string>; body?: string | Uint8Array } = {},
  ): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      try {
        const signer = new AwsV4Signer({
          ...this.#signing,
          service: 's3',
          cache: this.#signingKeys,
          method,
          url,
          headers,
        })
        const signed = await signer.sign()
        const response = await fetch(signed.url, { method, headers: signed.headers, body, redirect: 'manual' })
        const reply = { status: response.status, body: Buffer.from(await response.arrayBuffer()) }
        if ((reply.status < 500 && reply.status !== 429) || attempt === TRIES) return reply
      } catch (thrown) {
        if (attempt === TRIES) {
          const reason = rootCauseOf(thrown)
          throw new SlotwiseError('storage/unreachable', `Cannot reach ${new URL(url).origin}: ${reason}.`, {
            cause: thrown,
          })
        }
      }
      await delay(50 * 2 ** attempt * (1 + Math.random()))
    }
  }

  #bodyOf({ status, body }: Reply, doing: 'read' | 'write', key: string): Buffer {
    if (status >= 200 && status < 300) return body
    const reason = [...textsOf(body, 'Code'), ...textsOf(body, 'Message')].join(': ') || `status ${status}`
    throw new SlotwiseError(`storage/${doing}`, `Cannot ${doing} ${this.placeOf(key)}: ${reason.replace(/\.$/, '')}.`)
  }
}

function textsOf(xml: Buffer, tag: string): string[] {
  return DomUtils.getElementsByTagName(tag, parseDocument(xml.toString(), { xmlMode: true })).map(DomUtils.textContent)
}
