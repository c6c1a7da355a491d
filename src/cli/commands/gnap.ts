import type { Command } from 'commander'
import type { Terminal } from '../terminal.js'
import { registerAgents } from './gnap/agents.js'
import { registerBoard } from './gnap/board.js'
import { registerMessages } from './gnap/messages.js'
import { registerTasks } from './gnap/tasks.js'
import { registerValidate } from './gnap/validate.js'
import { registerWork } from './gnap/work.js'

export function registerGnap(program: Command, terminal: Terminal): void {
  const gnap = program.command('gnap').description('keep a task board for agents and people, in git')
  for (const register of [
    registerBoard,
    registerValidate,
    registerAgents,
    registerTasks,
    registerMessages,
    registerWork,
  ])
    register(gnap, terminal)
}
