import { appendJsonLine } from '../../base/index.js'
import { settingsOf } from '../definition/schema.js'
import type { FileWrite } from '../disk/draft.js'
import { MANIFEST_PATH } from '../disk/manifest.js'
import { writeWithBackup } from '../disk/write.js'
import type { ManagedProject } from './open.js'

const EVIDENCE_LOG = '.anamnesis/evidence/events.jsonl'
const EVIDENCE_KINDS = { init: 'init-install', update: 'update-apply', doctor: 'doctor-check' } as const

export interface Written {
  /** Whether anything was written. */
  applied: boolean
  /** Where the earlier contents went. */
  backup?: string
}

/**
 * The draft's writes, in an order that may be cut short anywhere: the Agentfile first, so that `update` can
 * finish what `init` began, and the manifest last, so that it never claims what is not on disk.
 */
export function orderedWrites({ draft, manifest, loaded, tree, findings }: ManagedProject): FileWrite[] {
  const collect = (): FileWrite[] => {
    if (manifest?.needsWriting) draft.write(MANIFEST_PATH, manifest.toText())
    const [first, last] = [tree.canonical(loaded.file), tree.canonical(MANIFEST_PATH)]
    const rank = ({ path, after }: FileWrite): number => (path === first ? 0 : path === last ? 3 : after ? 1 : 2)
    return draft.writes().sort((a, b) => rank(a) - rank(b))
  }
  return findings.attempt('path-invalid', collect) ?? []
}

export function applyWrites(
  project: ManagedProject,
  writes: FileWrite[],
  command: keyof typeof EVIDENCE_KINDS,
): Written {
  if (writes.length === 0) return { applied: false }
  const { agentfile } = project.loaded
  const log = project.tree.locate(EVIDENCE_LOG)
  const backup = writeWithBackup(project.tree, writes, settingsOf(agentfile).backup_retention)
  const record = {
    schema_version: 'anamnesis.evidence.v1',
    kind: EVIDENCE_KINDS[command],
    generated_at: new Date().toISOString(),
    command: ['slotwise', 'agentfile', command],
    project: { name: agentfile.project.name },
    summary: { files: writes.length, backup },
  }
  appendJsonLine(log, record)
  return { applied: true, backup }
}
