import { checksumOfJson, isJsonObject, type Json, type JsonObject, toJson } from '../../base/index.js'
import { compileSchema } from '../../json-schema/index.js'
import { verifyChecksum } from './checksum.js'
import { plainSchema } from './compiled.js'
import { checksumOfRules, withoutEmailFormats } from './description.js'
import { References } from './references.js'
import { storedMetaOf } from './resource-meta.js'
import type { TypeSchema, UnexpressedRule } from './type-schema.js'

export interface JsonSchemaOptions {
  /** For messages. */
  name?: string
  /** Where the document is, from `root`; what it refers to is found from there. */
  file?: string
  root?: string
  /** Asked first for each schema that the document refers to. */
  load?: (uri: string) => Json | undefined
}

/** Reads a JSON Schema, with its formats asserted. Values are stored as they are: a `default` fills nothing in. */
export function schemaFromJson(document: Json, options: JsonSchemaOptions = {}): TypeSchema {
  const { file, name } = options
  const label = file ?? (name === undefined ? 'The schema' : `The schema of "${name}"`)
  const own = open(document, file, label)
  const unexpressed = [...own.unexpressed]
  const references = new References(document, options, (other, uri) => {
    const opened = open(other, uri, uri)
    // Where in a value the other schema applies is not tracked, so its rules bind the whole.
    unexpressed.push(...opened.unexpressed.map(({ path, rule }) => ({ path: '', rule: `${rule} at ${uri}#${path}` })))
    return opened.schema
  })
  const source = references.located(() =>
    compileSchema(own.schema, {
      assertFormats: true,
      portable: true,
      baseUri: references.baseUri,
      load: references.load,
    }),
  )
  const checksum = (): string => {
    const standalone = source.toJSON()
    if (!isJsonObject(standalone)) return checksumOfJson(standalone)
    return checksumOfRules(standalone, { ...own.record, unexpressed: toJson(unexpressed) })
  }
  return plainSchema(source, { unexpressed, checksum })
}

interface Opened {
  schema: Json
  unexpressed: readonly UnexpressedRule[]
  record: JsonObject
}

function open(document: Json, file: string | undefined, label: string): Opened {
  verifyChecksum(document, file, label)
  const { checksum, unexpressed = [], emits } = storedMetaOf(document, label)
  const isGenerated = checksum !== undefined && isJsonObject(document)
  return {
    schema: isGenerated ? withoutEmailFormats(document) : document,
    unexpressed,
    record: emits === undefined ? {} : { emits: toJson(emits) },
  }
}
