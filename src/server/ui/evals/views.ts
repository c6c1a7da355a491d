import { readBytes, SlotwiseError, sha256Hex } from '../../../base/index.js'
import { decodeContent, sniffMimeType } from '../../../convert/index.js'
import { EvidenceSchema, MIME, mimeTypeOfFile } from '../../../define/index.js'
import {
  caseDocumentOf,
  comparisonOf,
  type EvalHost,
  type EvalRun,
  evalFiles,
  evalRunIdsIn,
  type GateState,
  gateStatesOf,
  readEval,
  readEvalRun,
} from '../../../evals/index.js'
import { evalHostOf } from '../../../project/index.js'
import type { Service } from '../../service.js'
import type { DocumentLink } from '../review/api.js'
import type { StoredDocument } from '../review/documents.js'
import type { CurvePoint, EvalComparison, EvalListing, EvalRunListing, EvalRunView, WrongCase } from './api.js'

const CURVE_POINTS = 200

type Reported = EvalRun & Required<Pick<EvalRun, 'report'>>

/** What evals have stored. Nothing here runs one, since that may cost money. An eval is hidden with its target. */
export class Evals {
  /** An eval run never changes. */
  readonly #listings = new Map<string, EvalRunListing | undefined>()

  constructor(private readonly service: Service) {}

  async list(): Promise<EvalListing[]> {
    const host = this.#host()
    const evals = new Map<string, EvalListing>()
    for (const id of evalFiles(host.root).keys()) {
      const { target, description } = unlessRefused(() => readEval(host.root, id)) ?? {}
      if (target !== undefined && this.service.exposure.allows(target))
        evals.set(id, { id, target, description, runs: [] })
    }
    for (const id of await evalRunIdsIn(host.store())) {
      if (!this.#listings.has(id)) {
        const run = await readEvalRun(host.store(), id).catch(refusedAsUndefined)
        this.#listings.set(id, run?.report && listingOf({ ...run, report: run.report }))
      }
      const run = this.#listings.get(id)
      if (!run || !this.service.exposure.allows(run.target)) continue
      const listing = evals.get(run.eval) ?? { id: run.eval, target: run.target, runs: [] }
      evals.set(run.eval, listing)
      listing.runs.push(run)
    }
    return [...evals.values()]
  }

  gates(): Promise<GateState[]> {
    const host = this.#host()
    const { exposure } = this.service
    const hasRisk = (id: string): boolean =>
      Object.values(host.catalog.pipeline(id)?.data.steps ?? {}).some(({ gate }) => gate?.risk !== undefined)
    return gateStatesOf(
      host,
      host.catalog
        .pipelineIds()
        .filter((id) => hasRisk(id) && exposure.allows(id))
        .map(host.plan),
    )
  }

  async run(id: string, againstId: string | undefined): Promise<EvalComparison> {
    const [run, against] = [await this.#read(id), againstId ? await this.#read(againstId) : undefined]
    return {
      run: this.#viewOf(run),
      against: against && this.#viewOf(against),
      comparison:
        against &&
        comparisonOf(
          against.results,
          run.results.map((each) => ({ ...each, name: each.id })),
        ),
    }
  }

  async document(evalRunId: string, caseId: string, file: string | undefined): Promise<StoredDocument> {
    const run = await this.#read(evalRunId)
    const result = run.results.find(({ id }) => id === caseId)
    const found = result && caseDocumentOf(this.#host().root, run.eval, result, file)
    if (!found)
      throw new SlotwiseError('usage/unknown-output', 'The input of this case has been changed or removed since.')
    const { name, path, content } = found
    if (path === undefined) {
      const mimeType = typeof content === 'string' ? MIME.text : MIME.json
      return { name, mimeType, checksum: sha256Hex(JSON.stringify(content)), read: async () => content }
    }
    const bytes = readBytes(path)
    const mimeType = sniffMimeType(bytes) ?? mimeTypeOfFile(name) ?? MIME.text
    const read = async (): Promise<unknown> => (await decodeContent(bytes, mimeType, { file: name })).content
    return { name, mimeType, checksum: sha256Hex(bytes), read }
  }

  #host(): EvalHost {
    const { project } = this.service.source
    if (project) return evalHostOf(project)
    throw new SlotwiseError('usage/unknown-eval', 'Evals need a project.')
  }

  async #read(id: string): Promise<Reported> {
    const { report, ...run } = await readEvalRun(this.#host().store(), id)
    if (report && this.service.exposure.allows(report.target)) return { ...run, report }
    throw new SlotwiseError('usage/unknown-run', `There is no eval run "${id}".`)
  }

  #viewOf(run: Reported): EvalRunView {
    const variants = Object.entries(run.report.variants).filter(([, { target }]) =>
      this.service.exposure.allows(target),
    )
    return {
      ...listingOf(run),
      fields: run.report.fields,
      variants: Object.fromEntries(variants),
      wrong: run.results.filter(({ correct }) => !correct).map((result) => wrongCaseOf(run.evalRunId, result)),
      curve: curveOf(run.results),
    }
  }
}

/** `slotwise check` names an eval that cannot be read, and the others are still shown. */
function refusedAsUndefined(thrown: unknown): undefined {
  if (thrown instanceof SlotwiseError && thrown.code !== 'storage/unreachable') return undefined
  throw thrown
}

function unlessRefused<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch (thrown) {
    return refusedAsUndefined(thrown)
  }
}

function listingOf({ evalRunId, eval: id, report, results }: Reported): EvalRunListing {
  const { at, target, correct, costUsd, milliseconds, stopped } = report
  return { evalRunId, eval: id, at, target, correct, costUsd, milliseconds, stopped, cases: results.length }
}

function wrongCaseOf(
  evalRun: string,
  { id, name, confidence, problem, wrong = [] }: EvalRun['results'][number],
): WrongCase {
  const linkTo = (file = ''): DocumentLink => ({
    name: file.split('/')[0] || name,
    query: String(new URLSearchParams({ evalRun, case: id, file: file.split('/')[0] ?? '' })),
  })
  const fields = wrong.map(({ evidence: given, ...field }) => {
    const evidence = EvidenceSchema.safeParse({ '': given }).data?.['']
    const sources = evidence?.sources.map((source) => ({ ...source, document: linkTo(source.file) })) ?? []
    return { ...field, evidence: evidence && { ...evidence, sources } }
  })
  return { id, name, confidence, problem, fields, document: linkTo() }
}

/** A gate cannot part cases of equal confidence, so there is a point only after the last of them. */
function curveOf(results: EvalRun['results']): CurvePoint[] {
  const scored = results
    .flatMap(({ confidence, correct }) => (confidence ? [{ confidence, correct }] : []))
    .sort((a, b) => b.confidence - a.confidence)
  const points: CurvePoint[] = []
  let wrong = 0
  for (const [index, { confidence, correct }] of scored.entries()) {
    if (!correct) wrong++
    if (scored[index + 1]?.confidence !== confidence)
      points.push({ confidence, passShare: (index + 1) / results.length, risk: wrong / (index + 1) })
  }
  const every = Math.ceil(points.length / CURVE_POINTS)
  return points.filter((_, index) => (points.length - 1 - index) % every === 0)
}
