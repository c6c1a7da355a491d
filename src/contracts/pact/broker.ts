// Fetches a provider's pacts from a Pact Broker. Nothing is published to it.
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { decodeText, type JsonObject, preview, SlotwiseError, valueAt } from '../../base/index.js'
import { basicCredentials, Client, parseAddress } from '../traffic/client.js'
import { type HttpReply, type HttpRequest, isSuccess, NO_BODY, percentEncoded } from '../traffic/message.js'
import { jsonOrText } from '../traffic/parameters.js'
import type { Pact } from './model.js'
import { parsePact } from './read.js'

export interface BrokerSettings {
  url: string
  token?: string | undefined
  username?: string | undefined
  password?: string | undefined
  /** Consumer version selectors, such as `{ mainBranch: true }`. By default, the broker chooses. */
  selectors?: readonly JsonObject[] | undefined
  /** The branch that the selector `matchingBranch` looks for. */
  providerBranch?: string | undefined
  timeoutMs?: number | undefined
}

/** After a reply that says "not now". */
const PAUSES_MS = [100, 1000]

const Link = z.object({ href: z.string() })
const IndexSchema = z.object({
  _links: z.object({
    'pb:provider-pacts-for-verification': Link.optional(),
    'pb:latest-provider-pacts': Link.optional(),
  }),
})
const ForVerificationSchema = z.object({
  _embedded: z.object({
    pacts: z.array(z.object({ _links: z.object({ self: Link }) })),
  }),
})
const LatestSchema = z.object({
  _links: z.object({ 'pb:pacts': z.array(Link).optional(), pacts: z.array(Link).optional() }),
})

/** The broker that the usual variables name, if any. */
export function brokerFromEnvironment(env: NodeJS.ProcessEnv = process.env): BrokerSettings | undefined {
  const url = env.PACT_BROKER_URL?.trim() || env.PACT_BROKER_BASE_URL?.trim()
  if (!url) return undefined
  return {
    url,
    token: env.PACT_BROKER_TOKEN?.trim(),
    username: env.PACT_BROKER_USERNAME,
    password: env.PACT_BROKER_PASSWORD,
  }
}

/** The pacts that a provider has to honour. None where the broker does not know it. */
export async function fetchPacts(settings: BrokerSettings, provider: string): Promise<Pact[]> {
  const broker = new Broker(settings)
  const pacts: Pact[] = []
  for (const href of await broker.list(provider)) pacts.push(await broker.pact(href))
  return pacts
}

class Broker {
  readonly #root: URL
  readonly #client: Client
  readonly #headers: Map<string, string>

  constructor(private readonly settings: BrokerSettings) {
    const { url, token, username, password = '', timeoutMs } = settings
    this.#root = parseAddress(url, 'PACT_BROKER_URL')
    this.#client = new Client(new URL(this.#root.origin), timeoutMs)
    this.#headers = new Map([...new Client(this.#root).headers, ['accept', 'application/hal+json, application/json']])
    if (token) this.#headers.set('authorization', `Bearer ${token}`)
    else if (username) this.#headers.set('authorization', basicCredentials(`${username}:${password}`))
  }

  #nameOf(href: string): string {
    return this.#root.origin + new URL(href, this.#root).pathname.replace(/\/metadata\/.*/, '')
  }

  async list(provider: string): Promise<string[]> {
    const base = this.#root.pathname.replace(/\/*$/, '/')
    const links = (await this.#read(IndexSchema, base))?._links
    const hrefOf = (template: string): string =>
      template.replace(/\{provider\}|%7Bprovider%7D/, percentEncoded(provider))
    const selecting = links?.['pb:provider-pacts-for-verification']
    if (selecting) {
      const { selectors = [], providerBranch } = this.settings
      // A pact is pending until a success is published. None is from here, so a pending one would never fail.
      const query = {
        consumerVersionSelectors: [...selectors],
        includePendingStatus: false,
        ...(providerBranch && { providerVersionBranch: providerBranch }),
      }
      const listed = await this.#read(ForVerificationSchema, hrefOf(selecting.href), query)
      return listed?._embedded.pacts.map(({ _links }) => _links.self.href) ?? []
    }
    if (this.settings.selectors?.length) throw this.#error('is too old for selectors')
    const latest = links?.['pb:latest-provider-pacts']?.href ?? `${base}pacts/provider/{provider}/latest`
    const listed = (await this.#read(LatestSchema, hrefOf(latest)))?._links
    if (!links && !listed) throw this.#error('does not answer as a Pact Broker does')
    return (listed?.['pb:pacts'] ?? listed?.pacts ?? []).map(({ href }) => href)
  }

  async pact(href: string): Promise<Pact> {
    const [body, file] = [await this.#fetch(href), this.#nameOf(href)]
    if (!body) throw this.#error(`lists ${file}, but does not have it`)
    return parsePact(decodeText(body, file).text, file)
  }

  async #read<T>(schema: z.ZodType<T>, href: string, query?: JsonObject): Promise<T | undefined> {
    const body = await this.#fetch(href, query)
    const parsed = body && schema.safeParse(jsonOrText(body.toString()))
    if (parsed && !parsed.success) throw this.#error('does not answer as a Pact Broker does')
    return parsed?.data
  }

  /**
   * Undefined for what is not there. Only a link's path is taken, as Pact's own verifier does: behind a proxy a broker
   * often misnames its host, and the credentials are for this one alone.
   */
  async #fetch(href: string, query?: JsonObject): Promise<Buffer | undefined> {
    const { pathname, search } = new URL(href, this.#root)
    const reply = await this.#send({
      method: query ? 'POST' : 'GET',
      path: pathname,
      query: search.slice(1),
      headers: query ? new Map([...this.#headers, ['content-type', 'application/json']]) : this.#headers,
      body: query ? Buffer.from(JSON.stringify(query)) : NO_BODY,
    })
    if (reply.status === 404) return undefined
    if (isSuccess(reply.status)) return reply.body
    throw this.#error(`answered ${reply.status} for ${pathname}`, hintFor(reply))
  }

  async #send(request: HttpRequest): Promise<HttpReply> {
    for (const pause of PAUSES_MS) {
      const reply = await this.#client.send(request)
      if (reply.status < 500 && reply.status !== 429) return reply
      await sleep(pause)
    }
    return this.#client.send(request)
  }

  #error(problem: string, hint?: string): SlotwiseError {
    return new SlotwiseError('pact/broker', `The broker at ${this.#root.origin} ${problem}.`, { hint })
  }
}

function hintFor({ status, body }: HttpReply): string | undefined {
  if (status === 401 || status === 403)
    return 'Set PACT_BROKER_TOKEN, or PACT_BROKER_USERNAME and PACT_BROKER_PASSWORD.'
  if (status < 400) return 'No redirect is followed. Set PACT_BROKER_URL to where it leads.'
  const errors = status === 400 ? valueAt(jsonOrText(body.toString()), ['errors']) : undefined
  return errors === undefined ? undefined : `It says: ${preview(errors, 400)}`
}
