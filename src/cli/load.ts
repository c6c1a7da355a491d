import type { Project, RunRecords } from '../project/index.js'

/** The project in the working directory. */
export async function loadProject(): Promise<Project> {
  return (await import('../project/index.js')).loadProject()
}

/** The project's stored runs, without loading any of its code. */
export async function openRecords(): Promise<RunRecords> {
  return (await import('../project/records/index.js')).recordsOf(process.cwd())
}
