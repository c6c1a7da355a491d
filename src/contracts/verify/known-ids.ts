import { getOwn, isJsonObject, type Json } from '../../base/index.js'
import type { Operation, Parameter } from '../specs/index.js'
import { VARIABLE } from '../specs/servers.js'
import type { HttpReply } from '../traffic/message.js'
import { jsonOrText } from '../traffic/parameters.js'
import { barePath } from '../traffic/router.js'
import { fromText, isValid, toText } from '../traffic/values.js'
import { isSafe } from './provider.js'

const keyOf = (template: string): string => barePath(template).replace(VARIABLE, '{}').replace(/\/+$/, '')

/** Real ids, from earlier replies: `GET /pets` or `POST /pets` gives one for `/pets/{id}`. */
export class KnownIds {
  readonly #listed = new Map<string, Json>()
  readonly #created = new Map<string, Json>()

  learn({ method, path }: Operation, { body }: HttpReply): void {
    const value = jsonOrText(body.toString())
    const lists = (isJsonObject(value) ? Object.values(value) : [value]).filter((member) => Array.isArray(member))
    const item = lists
      .map(([first]) => first)
      .find((first) => (isJsonObject(value) ? isJsonObject(first) : first !== undefined))
    if (method === 'POST') this.#created.set(keyOf(path), value)
    else if (method === 'GET' && item !== undefined) this.#listed.set(keyOf(path), item)
  }

  /** A method that changes data gets only what this run has created, never what was there before. */
  find({ method, path }: Operation, { name, schema }: Parameter): Json | undefined {
    const collection = keyOf(path.slice(0, Math.max(0, path.indexOf(`{${name}}`))))
    const items = [this.#created.get(collection), isSafe(method) ? this.#listed.get(collection) : undefined]
    // `petId` and `pet_id` are mostly `id` in a pet.
    const lastWord =
      name
        .split(/[_-]|(?<=[a-z])(?=[A-Z])/)
        .at(-1)
        ?.toLowerCase() ?? name
    return items
      .flatMap((item) => (isJsonObject(item) ? [name, lastWord, 'id'].map((key) => getOwn(item, key)) : [item]))
      .flatMap((id) =>
        typeof id === 'number' || (typeof id === 'string' && id !== '') ? [fromText(toText(id), schema?.compiled)] : [],
      )
      .find((id) => isValid(schema, id))
  }
}
