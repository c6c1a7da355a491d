// The routes of the review desk, of documents and of evals.

import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { Hono } from 'hono'
import { z } from 'zod'
import { isRecord, SlotwiseError } from '../../../base/index.js'
import { contentKindOf } from '../../../define/index.js'
import type { ReadRun, ValueRecord } from '../../../engine/index.js'
import { type Exchange, readJson, type ServerEnv, sendJson, shaped } from '../../http/exchange.js'
import { paramOf } from '../../routes/operation.js'
import type { Service } from '../../service.js'
import { Evals } from '../evals/views.js'
import type { DeskAnswer, Visit } from './api.js'
import { Desk } from './desk.js'
import { Documents, type StoredDocument } from './documents.js'
import { supportOf } from './places.js'

const Count = z.coerce.number().int().min(0)
const FilterSchema = z.object({ pipeline: z.string().optional(), run: z.string().optional() })
const QueueSchema = FilterSchema.extend({
  tab: z.string().optional(),
  offset: Count.default(0),
  limit: Count.max(200).default(50),
})
const KeySchema = z.object({ runId: z.string(), step: z.string() })
const VisitSchema = FilterSchema.extend({
  ...KeySchema.shape,
  tab: z.string().max(64),
  by: z.string().min(1).max(200).optional(),
}) satisfies z.ZodType<Visit>
const AnswerSchema = VisitSchema.extend({
  version: z.string(),
  approved: z.boolean(),
  note: z.string().optional(),
  // Taken as it is, since parsing would drop a `__proto__` key from a user's content.
  values: z.custom<DeskAnswer['values']>(isRecord).optional(),
}) satisfies z.ZodType<DeskAnswer>
const ValueSchema = z.object({ run: z.string(), value: z.string() })
const DocumentSchema = z.union([
  ValueSchema,
  z.object({ evalRun: z.string(), case: z.string(), file: z.string().optional() }),
])
const PageSchema = z.object({ page: Count })
const WordsSchema = z.object({ words: z.string().max(2000), as: z.enum(['number', 'date', 'currency']) })

interface Views {
  desk: Desk
  documents: Documents
  evals: Evals
}

function recordIn({ run }: ReadRun, id: string): ValueRecord {
  const record = run.records.get(id)
  if (record) return record
  throw new SlotwiseError('usage/unknown-output', `The run ${run.header.runId} holds no value "${id}".`)
}

async function documentAt({ req }: Exchange, { desk, evals }: Views): Promise<StoredDocument> {
  const address = shaped(DocumentSchema, req.query())
  if ('evalRun' in address) return evals.document(address.evalRun, address.case, address.file)
  const read = await desk.read(address.run)
  const { id, metadata, type, checksum, content } = recordIn(read, address.value)
  if (content === undefined)
    throw new SlotwiseError('usage/unknown-output', `This run does not hold the content of ${id}.`)
  return {
    name: typeof metadata?.file === 'string' ? metadata.file : id.replace(/^inputs\./, ''),
    mimeType: type.mimeType,
    checksum,
    read: () => read.content.get(content, contentKindOf(type.mimeType)),
  }
}

export function addReviewRoutes(app: Hono<ServerEnv>): void {
  let made: Views | undefined
  const viewsOf = (service: Service): Views =>
    (made ??= { desk: new Desk(service), documents: new Documents(service), evals: new Evals(service) })
  const get = (path: string, view: (exchange: Exchange, views: Views) => unknown): void => {
    app.get(`/ui/${path}`, async (exchange) => sendJson(exchange, await view(exchange, viewsOf(exchange.env.service))))
  }
  const post = <Body>(path: string, schema: z.ZodType<Body>, act: (body: Body, desk: Desk) => unknown): void => {
    app.post(`/ui/${path}`, async (exchange) => {
      const body = shaped(schema, (await readJson(exchange)).value)
      return sendJson(exchange, (await act(body, viewsOf(exchange.env.service).desk)) ?? {})
    })
  }

  get('reviews', ({ req }, { desk }) => {
    const { tab, offset, limit, ...filter } = shaped(QueueSchema, req.query())
    return desk.queue(filter, tab, offset, limit)
  })
  get('reviews/item', ({ req }, { desk }) => desk.item(shaped(KeySchema, req.query())))
  get('reviews/outcomes/:id', (exchange, { desk }) => desk.outcome(paramOf(exchange, 'id')))
  post('reviews/visit', VisitSchema, (visit, desk) => desk.visit(visit))
  post('reviews/prepare', KeySchema.pick({ runId: true }), ({ runId }, desk) => desk.prepare(runId))
  post('reviews/leave', VisitSchema, (visit, desk) => desk.holds.release(visit.tab, visit))
  post('reviews/answer', AnswerSchema, (answer, desk) => desk.answer(answer))

  get('evidence', async ({ req }, { desk }) => {
    const { run, value } = shaped(ValueSchema, req.query())
    const read = await desk.read(run)
    return supportOf(read.run, recordIn(read, value), req.query('pointer'))
  })
  get('documents', async (exchange, views) => views.documents.outline(await documentAt(exchange, views)))
  get('documents/page', async (exchange, views) =>
    views.documents.page(await documentAt(exchange, views), shaped(PageSchema, exchange.req.query()).page),
  )
  get('documents/readings', async (exchange, views) => {
    const { words, as } = shaped(WordsSchema, exchange.req.query())
    const layout = await views.documents.layout(await documentAt(exchange, views))
    const { readWords, Source } = await import('../../../evidence/index.js')
    return readWords(new Source(layout, ''), words, as)
  })
  app.get('/ui/documents/picture', async (exchange) => {
    const views = viewsOf(exchange.env.service)
    const { page } = shaped(PageSchema, exchange.req.query())
    const png = await views.documents.picture(await documentAt(exchange, views), page)
    exchange.env.outgoing.setHeader('content-type', 'image/png').end(png)
    return RESPONSE_ALREADY_SENT
  })

  get('evals', (_, { evals }) => evals.list())
  get('evals/gates', (_, { evals }) => evals.gates())
  get('evals/runs/:id', (exchange, { evals }) => evals.run(paramOf(exchange, 'id'), exchange.req.query('against')))
}
