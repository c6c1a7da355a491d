// What either YAML parser makes of a text, and all that the reader needs from it.
import type { Json } from './json.js'

interface Placed {
  /** The offset in the text. */
  start: number
  anchor: string | undefined
}

export interface YamlScalar extends Placed {
  kind: 'scalar'
  /** Without quotes, escapes or folds. */
  text: string
  value: Exclude<Json, object>
  isPlain: boolean
}

export interface YamlCollection extends Placed {
  kind: 'list' | 'map'
  /** In a map, keys and values take turns. A key that has no colon has no value. */
  items: (YamlNode | undefined)[]
}

export interface YamlAlias {
  kind: 'alias'
  start: number
  name: string
}

export type YamlNode = YamlScalar | YamlCollection | YamlAlias

export interface YamlTree {
  root: YamlNode | undefined
  warnings: { message: string; offset: number }[]
}
