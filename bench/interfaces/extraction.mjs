// The subjects that use the invoices template: extracting from documents, and measuring the extractor.
import { ok } from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { file, loadProject } from '../../dist/index.js'
import { Clients } from './clients.mjs'
import { put, range } from './projects.mjs'

const TEMPLATE = fileURLToPath(new URL('../../templates/invoices', import.meta.url))
const PDF = readFileSync(join(TEMPLATE, 'inbox/garden.pdf'))

/** A document is read once for its content, so each call gets new bytes. */
const newPdfs = (count) => range(count).map(() => Buffer.concat([PDF, Buffer.from(`% ${randomUUID()}\n`)]))
const asUrls = (count) => newPdfs(count).map((bytes) => `data:application/pdf;base64,${bytes.toString('base64')}`)
const hasAllRead = ({ status, outputs }) => status === 'completed' && outputs.unread.content.length === 0

export const inbox = {
  unit: 'PDFs',
  counts: [1, 30, 300],
  prepare(root, count) {
    cpSync(TEMPLATE, root, { recursive: true })
    return new Clients(root, { count })
  },
  features: {
    'extract into a workbook': {
      async library({ project, count }) {
        const documents = newPdfs(count).map((bytes) => file(bytes))
        ok(hasAllRead((await project.run('inbox', { documents })).toJSON()))
      },
      command(c) {
        const folder = join(c.root, 'inbox')
        rmSync(folder, { recursive: true })
        mkdirSync(folder)
        for (const [n, bytes] of newPdfs(c.count).entries()) writeFileSync(join(folder, `${n}.pdf`), bytes)
        return c.command(['run', 'inbox', '-i', 'documents=inbox'], hasAllRead)
      },
      http: (c) => c.request('/v1/pipelines/inbox/runs', hasAllRead, { inputs: { documents: asUrls(c.count) } }),
      mcp: (c) => c.tool('inbox', { documents: asUrls(c.count) }, ({ unread }) => unread.length === 0),
    },
  },
}

/** One label in ten is wrong, so that there are wrong cases to explain. */
function caseOf(n) {
  const document = `Fernhill Nurseries Ltd\n\nInvoice number: FN-${n}\nDate: 3 May 2026\n\nTotal: ${n}.50 GBP\n`
  return { inputs: { document }, outputs: { invoice: { date: '2026-05-03', total: n % 10 ? n + 0.5 : n } } }
}
const isMeasured = ({ correct }) => correct.share === 0.9

export const evals = {
  unit: 'cases',
  counts: [10, 200, 2000],
  async prepare(root, count) {
    cpSync(TEMPLATE, root, { recursive: true })
    put(root, 'evals/totals.yaml', { target: 'invoice-reader', cases: 'cases.json' })
    put(root, 'evals/cases.json', range(count).map(caseOf))
    const { evalRunId } = await (await loadProject(root)).evaluate('totals')
    return new Clients(root, { evalRunId })
  },
  features: {
    'run an eval afresh': {
      library: async ({ project }) => ok(isMeasured(await project.evaluate('totals', { fresh: true }))),
      command: (c) => c.command(['eval', 'totals', '--fresh'], isMeasured),
    },
    'repeat an eval': {
      library: async ({ project }) => ok(isMeasured(await project.evaluate('totals'))),
      command: (c) => c.command(['eval', 'totals'], isMeasured),
    },
    'show an eval': { page: (c) => c.request(`/ui/evals/runs/${c.evalRunId}`, ({ run }) => isMeasured(run)) },
  },
}
