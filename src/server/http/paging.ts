import { z } from 'zod'
import { inCodeOrder, SlotwiseError } from '../../base/index.js'
import { type Exchange, sendJson } from './exchange.js'

export const PageQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().optional().describe('The nextCursor of the page before'),
})

export function pageSchemaOf(name: string, item: z.ZodType): z.ZodType {
  return z.object({ [name]: z.array(item), nextCursor: z.string().nullable() })
}

// A cursor holds the last key that was shown, so entries that come or go meanwhile move no page.
const MARK = 'after '

export const cursorOf = (key: string): string => Buffer.from(MARK + key).toString('base64url')

export function keyOf(cursor: string | undefined): string | undefined {
  if (!cursor) return undefined
  const text = Buffer.from(cursor, 'base64url').toString()
  if (text.startsWith(MARK)) return text.slice(MARK.length)
  throw new SlotwiseError('http/bad-request', 'The cursor is not one that this server gave.')
}

export function sendPage(exchange: Exchange, name: string, items: unknown[], lastKey: string | undefined): Response {
  const nextCursor = lastKey === undefined ? null : cursorOf(lastKey)
  if (nextCursor) {
    const next = new URL(exchange.req.url)
    next.searchParams.set('cursor', nextCursor)
    exchange.env.outgoing.setHeader('link', `<${next.pathname}${next.search}>; rel="next"`)
  }
  return sendJson(exchange, { [name]: items, nextCursor })
}

/** One page of things that have ids, in the order of those. */
export function pageById<Item extends { id: string }>(
  all: readonly Item[],
  { limit, cursor }: z.infer<typeof PageQuerySchema>,
): { items: Item[]; last?: string } {
  const after = keyOf(cursor) ?? ''
  const rest = all.filter(({ id }) => id > after).sort((a, b) => inCodeOrder(a.id, b.id))
  return { items: rest.slice(0, limit), last: rest.length > limit ? rest[limit - 1]?.id : undefined }
}
