import type { Json } from '../../base/index.js'
import { bareMediaType } from '../specs/index.js'
import { readBody, textOf } from '../traffic/bodies.js'
import type { Fault, HttpReply } from '../traffic/message.js'
import { recordFrom } from '../traffic/parameters.js'
import { matchHeader } from './match-header.js'
import { faultOf, matchValue } from './match-value.js'
import { matchXml } from './match-xml.js'
import { EQUALITY, missesOf } from './matchers.js'
import type { PactResponse } from './model.js'
import { spellingsIn } from './numbers.js'

/** The first bytes of the kinds of file that have a signature, in hexadecimal. */
const SIGNATURES = new Map([
  ['image/png', '89504e47'],
  ['image/jpeg', 'ffd8ff'],
  ['image/gif', '47494638'],
  ['application/pdf', '25504446'],
  ['application/zip', '504b'],
  ['application/gzip', '1f8b'],
])

/** The ways in which a reply is not the one that a pact expects. */
export async function matchReply(expected: PactResponse, reply: HttpReply): Promise<Fault[]> {
  const { named } = expected.rules
  const status = missesOf(named.get('status') ?? EQUALITY, { expected: expected.status, actual: reply.status })
  const faults = status.map((miss) => faultOf(miss, 'The status', reply.status, ['status']))
  // The rest of a reply with another status differs as a matter of course.
  if (faults.some(({ kind }) => kind !== 'unchecked')) return faults
  for (const [name, text] of expected.headers)
    faults.push(...matchHeader(name, text, reply, named.get(`header ${name}`)))
  return [...faults, ...(await matchBody(expected, reply))]
}

async function matchBody({ body, mediaType = '', rules }: PactResponse, reply: HttpReply): Promise<Fault[]> {
  if (!body) return []
  const actualType = reply.headers.get('content-type') ?? ''
  const text = textOf(reply.body, actualType)
  const fault = (problem: string): Fault[] => [{ kind: 'body', message: `The body ${problem}.`, place: ['body'] }]
  const wanted = rules.body.at([])?.matchers.find(({ match }) => match === 'contentType')?.value
  if (wanted !== undefined)
    return isOfType(reply.body, actualType, String(wanted)) ? [] : fault(`must be of the type ${wanted}`)
  if ('bytes' in body && body.bytes.length === 0) return text === '' || text === 'null' ? [] : fault('must be empty')
  if (reply.body.length === 0) return fault('is missing')
  if ('json' in body) {
    if (actualType && !/json/.test(bareMediaType(actualType)))
      return fault(`must be JSON, but is ${bareMediaType(actualType)}`)
    const reading = await readBody(reply.body, 'application/json')
    if (!reading || !('value' in reading)) return fault(`is not valid JSON: ${reading?.unreadable}`)
    return matchValue(body.json, reading.value, rules.body, { expected: body.spellings, actual: spellingsIn(text) })
  }
  const expected = textOf(body.bytes, mediaType)
  const type = bareMediaType(mediaType)
  if (/[/+]xml$/.test(type)) return matchXml(expected, text, rules.body)
  if (type.endsWith('urlencoded')) return matchValue(fieldsOf(expected), fieldsOf(text), rules.body, { isText: true })
  if (!type.startsWith('multipart/')) return matchValue(expected, text, rules.body, { isText: true })
  return [
    { kind: 'unchecked', message: 'The body was not checked: a multipart reply is not compared.', place: ['body'] },
  ]
}

const fieldsOf = (form: string): Json => recordFrom([...new URLSearchParams(form)], undefined)

function isOfType(body: Buffer, declared: string, wanted: string): boolean {
  const signature = SIGNATURES.get(bareMediaType(wanted))
  if (signature) return body.subarray(0, 8).toString('hex').startsWith(signature)
  return body.length > 0 && [bareMediaType(declared), 'application/octet-stream'].includes(bareMediaType(wanted))
}
