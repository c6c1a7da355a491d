import { readdirSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import {
  checksumOf,
  exact,
  getOwn,
  inNaturalOrder,
  isDirectory,
  isRecord,
  type Json,
  parseJson,
  parseShape,
  readDocument,
  readText,
  SlotwiseError,
  toJson,
} from '../../base/index.js'
import { file, type InputFile, isInputFile } from '../../engine/index.js'
import { ExampleSchema, type ExtractSettings } from './settings.js'

export interface Example {
  document: InputFile
  record: Json
}

/** The cases that `examples` names. No document is read yet. */
export function examplesOf({ examples = [] }: ExtractSettings, directory: string, output: string): Example[] {
  if (typeof examples !== 'string')
    return examples.map((each, index) => exampleOf(each, `Example ${index + 1}`, directory, output))
  const path = resolve(directory, examples)
  const paths = isDirectory(path)
    ? readdirSync(path)
        .filter((name) => /\.(jsonl?|ya?ml)$/.test(name))
        .sort(inNaturalOrder)
        .map((name) => join(path, name))
    : [path]
  return paths.flatMap((each) =>
    casesIn(each).map((value, index) => exampleOf(value, `Case ${index + 1} of ${each}`, dirname(each), output)),
  )
}

function casesIn(path: string): Json[] {
  if (!path.endsWith('.jsonl')) return [exact(readDocument(path)).value].flat()
  return readText(path)
    .split('\n')
    .flatMap((line, index) =>
      line.trim() ? [exact(parseJson(line, { file: `${path}, line ${index + 1}` })).value] : [],
    )
}

function exampleOf(value: unknown, subject: string, directory: string, output: string): Example {
  const { inputs, outputs } = parseShape(ExampleSchema, { value }, 'extract/examples', subject)
  const [given, record] = [inputs.document, getOwn(outputs, output)]
  const document =
    typeof given === 'string'
      ? file(Buffer.from(given), { name: 'example.txt' })
      : isRecord(given) && typeof given.$file === 'string'
        ? file(resolve(directory, given.$file))
        : given
  if (isInputFile(document) && record !== undefined) return { document, record: toJson(record) }
  throw new SlotwiseError('extract/examples', `${subject} needs inputs.document and outputs.${output}.`, {
    hint: `A case is { inputs: { document: { $file: a.pdf } }, outputs: { ${output}: { … } } }.`,
  })
}

export const checksumOfExamples = (examples: readonly Example[]): string =>
  checksumOf(JSON.stringify(examples.map(({ document, record }) => [checksumOf(document.read()), record])))
