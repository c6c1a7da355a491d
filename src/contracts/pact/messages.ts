// A pact's requests and responses as they would travel.
import { type HttpMessage, type HttpReply, type HttpRequest, NO_BODY, percentEncoded } from '../traffic/message.js'
import { queryOf } from '../traffic/parameters.js'
import type { PactPart, PactRequest, PactResponse } from './model.js'
import { jsonAsWritten } from './numbers.js'

function messageFrom({ headers, body, mediaType }: PactPart): HttpMessage {
  const bytes = !body ? NO_BODY : 'json' in body ? Buffer.from(jsonAsWritten(body.json, body.spellings)) : body.bytes
  const implied: [string, string][] = bytes.length > 0 ? [['content-type', mediaType ?? 'text/plain']] : []
  return { headers: new Map([...implied, ...headers]), body: bytes }
}

export function requestFrom(request: PactRequest): HttpRequest {
  // Some writers encode the path and others do not, so an escape that is there is kept.
  const encoded = (text: string): string =>
    text.replace(/%(?![\da-f]{2})|[^\w%/.~!$&'()*+,;=:@?[\]-]/giu, percentEncoded)
  const [path = '', ...inline] = encoded(request.path)
    .replace(/^(?!\/)/, '/')
    .split('?')
  const query = [inline.join('?'), queryOf(request.query)].filter(Boolean).join('&')
  return { ...messageFrom(request), method: request.method, path, query }
}

export function replyFrom(response: PactResponse): HttpReply {
  return { ...messageFrom(response), status: response.status }
}
