// The routes that only the page needs. For all else it calls the same API as any other client.

import type { Hono } from 'hono'
import { z } from 'zod'
import { sendEvents } from '../http/event-stream.js'
import { type Exchange, readJson, type ServerEnv, sendJson, shaped } from '../http/exchange.js'
import { paramOf } from '../routes/operation.js'
import { Catalogue } from './catalogue.js'
import type { LiveProject } from './live-project.js'
import type { Page } from './page.js'
import { formOf, pipelineOf, projectViewOf } from './project-views.js'
import { addReviewRoutes } from './review/routes.js'
import { boardOf, contractsOf } from './team-views.js'
import { timelineOf } from './timeline.js'
import { ValueCheckSchema, violationsOf } from './value-check.js'

const ComparisonSchema = z.object({ against: z.string().min(1).max(256).optional() })
const PlanQuerySchema = z.object({ from: z.array(z.string()), to: z.string(), goal: z.string().optional() })

export function addRoutes(app: Hono<ServerEnv>, page: Page, live: LiveProject, isNarrowed: boolean): void {
  const answer = (path: string, view: (exchange: Exchange) => unknown): void => {
    app.get(`/ui/${path}`, async (exchange) => sendJson(exchange, await view(exchange)))
  }
  const exposureOf = (exchange: Exchange) => exchange.env.service.exposure
  const catalogueOf = (exchange: Exchange): Catalogue => new Catalogue(live, exposureOf(exchange), isNarrowed)

  answer('project', (exchange) => projectViewOf(live, exposureOf(exchange)))
  answer('pipelines/:id', (exchange) => pipelineOf(live, exposureOf(exchange), paramOf(exchange, 'id')))
  answer('forms/:id', (exchange) => formOf(exposureOf(exchange).get(paramOf(exchange, 'id'))))
  app.post('/ui/checks', async (exchange) => {
    const check = shaped(ValueCheckSchema, (await readJson(exchange)).value)
    return sendJson(exchange, await violationsOf(exposureOf(exchange), check))
  })
  answer('timelines/:id', async (exchange) => {
    const { runs, exposure, source } = exchange.env.service
    const { runId, pipeline } = await runs.summaryOf(paramOf(exchange, 'id'))
    const { catalog } = exposure
    return timelineOf(
      await source.archive.read(runId),
      catalog,
      catalog.pipeline(pipeline) && exposure.get(pipeline).plan,
    )
  })
  answer('agents', (exchange) => {
    const [query, input_type, output_type] = ['q', 'takes', 'gives'].map(
      (name) => exchange.req.query(name)?.trim() || undefined,
    )
    return catalogueOf(exchange).search({ query, input_type, output_type })
  })
  answer('agents/:id{.+}', (exchange) => catalogueOf(exchange).agent(paramOf(exchange, 'id')))
  answer('types', (exchange) => catalogueOf(exchange).types())
  answer('types/:id{.+}', (exchange) => catalogueOf(exchange).type(paramOf(exchange, 'id')))
  answer('plan', (exchange) => {
    const request = shaped(PlanQuerySchema, { ...exchange.req.query(), from: exchange.req.queries('from') })
    return catalogueOf(exchange).plan(request)
  })
  answer('board', () => boardOf(live.project.root))
  // It loads the code of a revision. Another site's page can send a GET unseen, but a POST names its origin.
  app.post('/ui/contracts', async (exchange) => {
    const { against } = shaped(ComparisonSchema, (await readJson(exchange)).value)
    return sendJson(exchange, await contractsOf(live.project.root, isNarrowed, against))
  })

  addReviewRoutes(app)

  app.get('/ui/revisions', (exchange) =>
    sendEvents(exchange, async function* (signal) {
      for await (const revision of live.revisions(signal)) yield { data: revision }
    }),
  )
  app.get('*', async (exchange, next) => (page.has(exchange.req.path) ? page.send(exchange) : next()))
}
