// The addresses that a server's template stands for, in OpenAPI and in AsyncAPI.
import type { SpecNode } from './spec-node.js'

/** In the template of a server's address or of a path. */
export const VARIABLE: RegExp = /\{([^{}]+)\}/g
/** Of one server. A few variables with many values each would multiply without end. */
const MAX_ADDRESSES = 200

/** One for each value that its variables list, and the defaults first. A variable with no value stays as it is. */
export function addressesOf(template: string, server: SpecNode): [usual: string, ...others: string[]] {
  const valuesOf = (name: string): string[] => {
    const variable = server.get('variables').get(name).resolved()
    const [usual, listed] = [variable.get('default').text, variable.get('enum')]
    return [
      ...new Set([...(usual === undefined ? [] : [usual]), ...(Array.isArray(listed.value) ? listed.texts() : [])]),
    ]
  }
  let addresses = [template]
  for (const [written, name = ''] of new Map([...template.matchAll(VARIABLE)].map(([all, name]) => [all, name]))) {
    const values = valuesOf(name)
    if (values.length === 0) continue
    addresses = addresses
      .flatMap((one) => values.map((value) => one.split(written).join(value)))
      .slice(0, MAX_ADDRESSES)
  }
  const [usual = template, ...others] = addresses
  return [usual, ...others]
}
