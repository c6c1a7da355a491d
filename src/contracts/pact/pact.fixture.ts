import { formatJson } from '../../base/index.js'
import { parsePact } from './read.js'

export const pactText = (interactions, version = '3.0.0') =>
  formatJson({
    consumer: { name: 'web' },
    provider: { name: 'shop' },
    interactions: [interactions].flat().map(({ request, response, ...rest }) => ({
      description: 'it',
      ...rest,
      request: { method: 'GET', path: '/pets', ...request },
      response: { status: 200, ...response },
    })),
    metadata: { pactSpecification: { version } },
  })

export const pactOf = (...given) => parsePact(pactText(...given), 'pact.json')
export const rule = (match, rest = {}) => ({ matchers: [{ match, ...rest }] })
