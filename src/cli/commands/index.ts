import type { Command } from 'commander'
import type { Terminal } from '../terminal.js'
import { registerAgent } from './agent.js'
import { registerAgentImport } from './agent-import.js'
import { registerAgentLogin } from './agent-login.js'
import { registerAgentfile } from './agentfile.js'
import { registerCompat } from './compat.js'
import { registerContracts } from './contracts.js'
import { registerDiscovery } from './discovery.js'
import { registerEval } from './eval.js'
import { registerGnap } from './gnap.js'
import { registerPlan } from './plan.js'
import { registerProject } from './project.js'
import { registerRecords } from './records.js'
import { registerRun } from './run.js'
import { registerServe } from './serve.js'
import { registerUi } from './ui.js'
import { registerWorker } from './worker.js'

type Register = (program: Command, terminal: Terminal) => void

/**
 * The commands by job, in the order of the help text.
 * Each loads its library inside its action, so that no command pays for another.
 */
export const COMMAND_GROUPS: Readonly<Record<string, readonly Register[]>> = {
  'Build a project': [
    registerProject,
    registerPlan,
    registerAgent,
    registerAgentImport,
    registerAgentLogin,
    registerDiscovery,
  ],
  'Run a pipeline': [registerRun],
  'Look at stored runs': [registerRecords, registerUi],
  'Measure accuracy': [registerEval],
  'Serve other programs': [registerServe, registerWorker],
  'Catch breaking changes': [registerCompat, registerContracts],
  'Work with a team and its coding agents': [registerGnap, registerAgentfile],
}
