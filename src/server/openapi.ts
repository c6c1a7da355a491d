import { z } from 'zod'
import { InvocationResultSchema } from '../agents/index.js'
import { agentPath, RunCloudEventSchema, RunRequestSchema, RunViewSchema } from '../backends/http/index.js'
import { isJsonObject, type Json, type JsonObject, toJson, VERSION } from '../base/index.js'
import { REQUEST_FIELD } from './http/form.js'
import { ProblemSchema } from './http/problem.js'
import type { Operation } from './routes/operation.js'
import type { Service } from './service.js'
import type { Callable } from './tools/callable.js'
import { SchemaWriter } from './tools/slot-schemas.js'

const SCHEMAS = '#/components/schemas'
const SHARED = new Map<z.ZodType, string>([
  [RunViewSchema, 'Run'],
  [RunRequestSchema, 'RunRequest'],
  [RunCloudEventSchema, 'Event'],
  [InvocationResultSchema, 'InvocationResult'],
  [ProblemSchema, 'Problem'],
])

const reference = (name: string): JsonObject => ({ $ref: `${SCHEMAS}/${name}` })
const json = (schema: Json): JsonObject => ({ 'application/json': { schema } })
const header = (name: string, description: string): JsonObject => ({
  name,
  in: 'header',
  description,
  schema: { type: 'string' },
})
const counter = (description: string): JsonObject => ({ description, schema: { type: 'integer' } })

const EVENTS = {
  'text/event-stream': { schema: { type: 'string', description: 'The data of each message is an Event' } },
}
const PROBLEM = {
  description: 'A problem',
  headers: {
    'Retry-After': counter('With 429 and 503: the seconds to wait'),
    'X-RateLimit-Limit': counter('Requests a minute, or where those have no limit, runs at once'),
    'X-RateLimit-Remaining': counter('How many of those are left'),
    'X-RateLimit-Reset': counter('When the count starts again, in seconds since 1970'),
  },
  content: { 'application/problem+json': { schema: reference('Problem') } },
}

const written = new WeakMap<Service['exposure'], { revision: number; document: JsonObject }>()

/** The OpenAPI 3.1 document: every route, and for each agent and pipeline the two calls typed by its slots. */
export function openApiOf(operations: readonly Operation[], service: Service, needsToken: boolean): JsonObject {
  // A server's routes and token never change, and writing it holds up every other request.
  const { revision } = service.exposure.catalog
  const known = written.get(service.exposure)
  const document = known?.revision === revision ? known.document : writeDocument(operations, service, needsToken)
  written.set(service.exposure, { revision, document })
  return document
}

function writeDocument(
  operations: readonly Operation[],
  { source, exposure }: Service,
  needsToken: boolean,
): JsonObject {
  const writer = new DocumentWriter()
  const paths: Record<string, JsonObject> = {}
  for (const operation of operations) {
    const { path, method } = operation
    paths[path] = { ...paths[path], [method]: writer.operation(operation) }
    if (method !== 'post' || !path.includes('{id}')) continue
    for (const callable of exposure.all().filter(({ kind, plan }) => kind === 'agent' || plan.ok))
      paths[path.replace('/v1/agents/{id}', agentPath(callable.id))] = { post: writer.typed(operation, callable) }
  }
  return {
    openapi: '3.1.0',
    info: { title: source.name, version: VERSION, description: 'Agents and pipelines, served by Slotwise.' },
    servers: [{ url: '/' }],
    security: needsToken ? [{ bearer: [] }] : [],
    paths,
    components: {
      schemas: writer.schemas(),
      responses: { Problem: PROBLEM },
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
    },
  }
}

class DocumentWriter {
  readonly #slots = new SchemaWriter(SCHEMAS)

  schemas(): JsonObject {
    const shared = [...SHARED].map(([schema, name]) => [name, this.#inline(schema, name)])
    return { ...Object.fromEntries(shared), ...this.#slots.definitions }
  }

  operation({ id, path, summary, query, request, response, gives, isPublic, method }: Operation): JsonObject {
    const isStart = method === 'post' && path.includes('{id}')
    const parameters = [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(query?.shape ?? {}).map(([name, schema]) => ({
        name,
        in: 'query',
        schema: this.#inline(schema, name),
      })),
      ...(isStart ? [header('Idempotency-Key', 'A repeat of the request starts nothing new')] : []),
      ...(gives === 'run'
        ? [
            header(
              'Prefer',
              '"respond-async" or "wait=<seconds>"; it waits for the stop unless set. "return=minimal" gives only the summary of the run',
            ),
          ]
        : []),
      ...(gives === 'events' ? [header('Last-Event-ID', 'The last event that was seen')] : []),
    ]
    const body = response ? json(this.#schema(response, id)) : {}
    const responses: JsonObject = { 200: { description: 'Done', content: body } }
    if (gives === 'file') responses[200] = { description: 'The value, in its own format', content: { '*/*': {} } }
    else if (gives === 'events') {
      responses[200] = { description: 'CloudEvents', content: EVENTS }
      responses[204] = { description: 'The run has stopped, and all of its events were seen' }
    } else if (gives === 'run') {
      responses[200] = { description: 'The run, or its events', content: { ...(!isStart && body), ...EVENTS } }
      if (isStart) responses[201] = { description: 'The run, which has stopped', content: body }
      responses[202] = { description: 'The run, which goes on', content: body }
    }
    return {
      operationId: id,
      summary,
      tags: [isPublic ? 'health' : (path.split('/')[2] ?? 'server')],
      ...(isPublic && { security: [] }),
      ...(parameters.length > 0 && { parameters }),
      ...(request && { requestBody: { content: json(this.#schema(request, id)) } }),
      responses: { ...responses, default: { $ref: '#/components/responses/Problem' } },
    }
  }

  typed(operation: Operation, callable: Callable): JsonObject {
    const { id, description, inputs, outputs } = callable
    const { parameters, responses, ...general } = this.operation(operation)
    const params = callable.kind === 'agent' ? callable.catalog.agent(id)?.params : undefined
    const properties = {
      inputs: this.#slots.object(inputs, 'accepts'),
      ...(params && { params: this.#slots.embed(params.accepts, `${id}-params`) }),
    }
    const common = {
      ...general,
      operationId: `${operation.id}_${id}`,
      summary: `${operation.gives ? 'Start a stored run of' : 'Call'} ${id}`,
      description,
      tags: [id],
      parameters: [parameters ?? []].flat().filter((each) => isJsonObject(each) && each.in !== 'path'),
    }
    if (operation.gives) {
      const fields = inputs.map(({ name }) => [name, { description: 'A file or text; repeat it for a list' }])
      const form = { ...Object.fromEntries(fields), [REQUEST_FIELD]: reference('RunRequest') }
      const content = {
        ...json({ allOf: [reference('RunRequest'), { type: 'object', properties }] }),
        'multipart/form-data': { schema: { type: 'object', properties: form } },
      }
      return { ...common, requestBody: { content }, responses: responses ?? {} }
    }
    const required = inputs.some((slot) => slot.required)
    const request = { type: 'object', properties, ...(required && { required: ['inputs'] }) }
    const given = { type: 'object', properties: { outputs: this.#slots.object(outputs, 'emits') } }
    const done = { description: 'The outputs', content: json({ allOf: [reference('InvocationResult'), given] }) }
    return {
      ...common,
      requestBody: { required, content: json(request) },
      responses: { ...(isJsonObject(responses) && responses), 200: done },
    }
  }

  #schema(schema: z.ZodType, label: string): JsonObject {
    const name = SHARED.get(schema)
    return name ? reference(name) : this.#inline(schema, label)
  }

  #inline(schema: z.ZodType, label: string): JsonObject {
    return this.#slots.embed(toJson(z.toJSONSchema(schema, { io: 'input' })), label)
  }
}
