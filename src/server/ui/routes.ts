// The routes that only the page needs. For all else it calls the same API as any other client.

import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import type { Hono, MiddlewareHandler } from 'hono'
import { z } from 'zod'
import { sendEvents } from '../http/event-stream.js'
import { type Exchange, readJson, type ServerEnv, sendJson, shaped } from '../http/exchange.js'
import { paramOf } from '../routes/operation.js'
import { Catalogue } from './catalogue.js'
import type { LiveProject } from './live-project.js'
import type { Page } from './page.js'
import { formOf, pipelineOf, projectViewOf } from './project-views.js'
import { addReviewRoutes } from './review/routes.js'
import { runStateOf } from './run-state.js'
import { Sight } from './sight.js'
import { artifactOf, boardOf, contractsOf, storedRunsOf } from './team-views.js'
import { ValueCheckSchema, violationsOf } from './value-check.js'

const ComparisonSchema = z.object({ against: z.string().min(1).max(256).optional() })
const PlanQuerySchema = z.object({ from: z.array(z.string()), to: z.string(), goal: z.string().optional() })

const OWN_PREFIX = /^\/(v1|ui|assets|mcp|a2a|\.well-known)(\/|$)/

/** Gives a test for an address that no route takes, where a browser gets the page, which says so. */
export function addRoutes(
  app: Hono<ServerEnv>,
  page: Page,
  live: LiveProject,
  isNarrowed: boolean,
): (path: string) => boolean {
  const answer = (path: string, view: (exchange: Exchange) => unknown): void => {
    app.get(`/ui/${path}`, async (exchange) => sendJson(exchange, await view(exchange)))
  }
  const exposureOf = (exchange: Exchange) => exchange.env.service.exposure
  const sightOf = (exchange: Exchange): Sight => new Sight(live, exposureOf(exchange), isNarrowed)
  const catalogueOf = (exchange: Exchange): Catalogue => new Catalogue(live, sightOf(exchange))

  answer('project', (exchange) => projectViewOf(live, sightOf(exchange)))
  answer('pipelines/:id', (exchange) => pipelineOf(live, exposureOf(exchange), paramOf(exchange, 'id')))
  answer('forms/:id', (exchange) => formOf(exposureOf(exchange).get(paramOf(exchange, 'id'))))
  app.post('/ui/checks', async (exchange) => {
    const check = shaped(ValueCheckSchema, (await readJson(exchange)).value)
    return sendJson(exchange, await violationsOf(sightOf(exchange), check))
  })
  answer('timelines/:id', async (exchange) => {
    const { service } = exchange.env
    return runStateOf(service, await service.runs.summaryOf(paramOf(exchange, 'id')), live.editedAt)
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
  answer('board', (exchange) => boardOf(live.project.root, sightOf(exchange)))
  answer('board/:task/runs', (exchange) =>
    storedRunsOf(live.project.root, sightOf(exchange), exchange.env.service.source.archive, paramOf(exchange, 'task')),
  )
  app.get('/ui/board/:task/file', async (exchange) => {
    const path = exchange.req.query('path') ?? ''
    const bytes = await artifactOf(live.project.root, sightOf(exchange), paramOf(exchange, 'task'), path)
    exchange.env.outgoing
      .setHeader('content-type', 'application/octet-stream')
      .setHeader('content-disposition', 'attachment')
      .end(bytes)
    return RESPONSE_ALREADY_SENT
  })
  // It loads the code of a revision. Another site's page can send a GET unseen, but a POST names its origin.
  app.post('/ui/contracts', async (exchange) => {
    const { against } = shaped(ComparisonSchema, (await readJson(exchange)).value)
    return sendJson(exchange, await contractsOf(live, sightOf(exchange), against))
  })

  addReviewRoutes(app)

  app.get('/ui/revisions', (exchange) =>
    sendEvents(exchange, async function* (signal) {
      for await (const revision of live.revisions(signal)) yield { data: revision }
    }),
  )
  const sendPage: MiddlewareHandler<ServerEnv> = async (exchange, next) => {
    const { path } = exchange.req
    const isLost = exchange.req.header('accept')?.includes('text/html') && isUnrouted(path)
    return page.has(path) || isLost ? page.send(exchange) : next()
  }
  const methods = (): Set<string> => new Set(app.routes.map(({ method }) => method))
  const isUnrouted = (path: string): boolean =>
    !OWN_PREFIX.test(path) &&
    [...methods()].every((method) => app.router.match(method, path)[0].every(([[handler]]) => handler === sendPage))
  app.get('*', sendPage)
  return isUnrouted
}
