import { z } from 'zod'
import type { AgentData, RunContext } from '../../define/index.js'
import {
  type AgentDefinition,
  type AgentOptions,
  Assessment,
  callerFile,
  type DraftOf,
  defineAgent,
} from '../../define/index.js'
import { breachesOf, RuleSchema } from './rules.js'

const INPUTS = { data: '*' } as const
const OUTPUTS = { assessment: Assessment, judgedData: '*' } as const

type Verdict = DraftOf<typeof Assessment>

export interface JudgeOptions<ParamsInput, Params>
  extends Omit<AgentOptions<unknown, unknown, ParamsInput, Params>, 'inputs' | 'outputs' | 'run'> {
  assess(data: AgentData, context: RunContext<Params>): Verdict | Promise<Verdict>
}

/**
 * Makes a judge: it hands `data` on as `judgedData` with its assessment on record, which also scores an unscored value.
 *
 * @example
 * const brevity = defineJudge({ id: 'brevity', assess: ({ content }) => ({ score: String(content).length < 280 ? 1 : 0 }) })
 */
export function defineJudge<ParamsInput = undefined, Params = undefined>({
  assess,
  ...options
}: JudgeOptions<ParamsInput, Params>): AgentDefinition<typeof INPUTS, typeof OUTPUTS, ParamsInput> {
  const { id: judgeId, version: judgeVersion = '0.0.0', tags = [] } = options
  const agent = defineAgent({
    ...options,
    tags: ['meta-agent', 'judge', 'quality', ...tags],
    inputs: INPUTS,
    outputs: OUTPUTS,
    async run({ data }, context) {
      const assessment = await assess(await context.readInput('data'), context)
      const { score, feedback, dimensions } = assessment
      context.quality({
        assessment: { score, feedback, dimensions, judgeId, judgeVersion, timestamp: new Date().toISOString() },
      })
      return { assessment, judgedData: data }
    },
  })
  return Object.freeze({ ...agent, file: callerFile(defineJudge), code: String(assess) })
}

export const judge = defineJudge({
  id: 'judge',
  name: 'Rubric judge',
  description: 'Scores a value by the weighted share of its criteria that it meets, and records the assessment',
  version: '1.0.0',
  params: z.strictObject({ criteria: z.array(RuleSchema).min(1) }),
  assess({ content }, { params }) {
    const marks = params.criteria.map((criterion, index) => ({
      ...criterion,
      index,
      breaches: breachesOf(criterion, content),
    }))
    const weightOf = (some: typeof marks): number => some.reduce((sum, { weight }) => sum + weight, 0)
    return {
      score: weightOf(marks.filter(({ breaches }) => breaches.length === 0)) / weightOf(marks),
      feedback: marks.flatMap(({ breaches }) => breaches.map(({ message }) => message)).join('\n'),
      dimensions: Object.fromEntries(
        marks.map(({ name, index, breaches }) => [name ?? `criterion${index + 1}`, breaches.length === 0 ? 1 : 0]),
      ),
    }
  },
})
