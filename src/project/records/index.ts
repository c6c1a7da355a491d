// A folder of its own, so that looking at stored runs does not load what reads a project's code.
import { resolve } from 'node:path'
import { readConfig } from '../config.js'
import { RunRecords } from '../run-records.js'

export const recordsOf = (root: string): RunRecords => new RunRecords(resolve(root, readConfig(root).folders.state))
