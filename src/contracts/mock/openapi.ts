import { type Diagnostic, infoDiagnostic, warningDiagnostic } from '../../base/index.js'
import { isJsonMediaType, type OpenApiSpec, type Operation, responseFor } from '../specs/index.js'
import { checkRequest } from '../traffic/check.js'
import { capitalised, carriersOf } from '../traffic/credentials.js'
import { type HttpReply, type HttpRequest, NO_BODY } from '../traffic/message.js'
import { basesOf } from '../traffic/router.js'
import { isValid } from '../traffic/values.js'
import { documentRoutes, shapeOf } from './documents.js'
import { preferred } from './preferences.js'
import { Refusal, refusalOf } from './problem.js'
import { replyOf } from './reply.js'
import type { Mocked, MockRoute } from './route.js'

export function mockOpenApi(spec: OpenApiSpec): Mocked {
  const { operations, webhooks, file } = spec
  const unsent = webhooks.length + operations.flatMap(({ callbacks }) => callbacks).length
  const notices = [
    ...(unsent > 0 ? [infoDiagnostic('mock/not-mocked', 'Webhooks and callbacks are not sent.', { file })] : []),
    ...brokenExamples(operations),
  ]
  if (operations.length > 0) return { routes: operations.map(routeOf), notices }
  const message = 'It has no operations, so its schemas and responses are served by name.'
  return { routes: componentRoutes(spec), notices: [...notices, infoDiagnostic('mock/stand-in', message, { file })] }
}

function routeOf(operation: Operation): MockRoute {
  return {
    method: operation.method,
    path: operation.path,
    bases: basesOf(operation),
    async respond(request, variables) {
      const refusal = refusalOf(await checkRequest(operation, request, variables), operation)
      if (!refusal) return answer(operation, request)
      const scheme = carriersOf(operation)
        .flat()
        .find((carrier) => carrier.scheme)?.scheme
      if (refusal.status === 401 && scheme)
        refusal.details.headers = { 'www-authenticate': `${capitalised(scheme)} realm="mock"` }
      throw refusal
    },
  }
}

function answer(operation: Operation, request: HttpRequest): HttpReply {
  const statuses = operation.responses.map(({ status }) => status)
  const asked = preferred(request, 'code')
  const status = asked ?? usualStatus(statuses)
  const response = /^[2-5]\d\d$/.test(status) ? responseFor(operation, status) : undefined
  if (response) return replyOf(response, Number(status), request)
  if (asked === undefined) return { status: 204, headers: new Map(), body: NO_BODY }
  throw new Refusal(400, 'mock/prefer', `${operation.id} has no response ${asked}, only ${statuses.join(', ')}.`)
}

/** The lowest success. `default` stands for one only where there is no other success or redirect. */
function usualStatus(statuses: readonly string[]): string {
  const [lowest = '200'] = statuses.filter((status) => /^[2-5]/.test(status)).sort()
  return lowest >= '4' && statuses.includes('default') ? '200' : lowest.replace('XX', '00')
}

function componentRoutes({ components: { schemas, responses } }: OpenApiSpec): MockRoute[] {
  return [
    ...schemas.flatMap(({ key, request, response }) =>
      documentRoutes(`/schemas/${key}`, shapeOf(response), shapeOf(request)),
    ),
    ...responses.map(
      (response): MockRoute => ({
        method: 'GET',
        path: `/responses/${response.key}`,
        purpose: 'gives that response',
        respond: (request) =>
          replyOf(response, Number(/^[2-5]\d\d$/.exec(preferred(request, 'code') ?? '') ?? 200), request),
      }),
    ),
  ]
}

function brokenExamples(operations: readonly Operation[]): Diagnostic[] {
  const contents = operations.flatMap(({ responses }) => responses.flatMap(({ content }) => content))
  return [...new Map(contents.map((content) => [content.node.value, content])).values()]
    .filter(
      ({ mediaType, schema, examples }) => isJsonMediaType(mediaType) && examples.some((one) => !isValid(schema, one)),
    )
    .map(({ node }) =>
      warningDiagnostic(
        'mock/invalid-example',
        'An example here breaks its own schema, and is not served.',
        node.location(),
      ),
    )
}
