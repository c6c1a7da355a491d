import { z } from 'zod'
import { parseYaml } from '../../base/index.js'
import type { Findings } from '../finding.js'

const TESTS = ['package_json_has', 'pyproject_has', 'file_exists', 'dir_exists', 'any_yaml_contains'] as const

export type Trigger = { test: (typeof TESTS)[number]; value: string } | { test: 'any' | 'all'; of: Trigger[] }

export interface Rule {
  id: string
  trigger: Trigger
  /** A fragment's id. */
  suggest: string
  reason: string
}

const TriggerSchema: z.ZodType<Trigger> = z.lazy(() =>
  z.union([
    ...TESTS.map((test) => z.strictObject({ [test]: z.string() }).transform((it) => ({ test, value: it[test] ?? '' }))),
    z.strictObject({ any: z.array(TriggerSchema) }).transform((it) => ({ test: 'any' as const, of: it.any })),
    z.strictObject({ all: z.array(TriggerSchema) }).transform((it) => ({ test: 'all' as const, of: it.all })),
  ]),
)

interface Section {
  id: string
  line: number
  fields: Map<string, string>
}

/** A level-two heading with `trigger`, `suggest` and `reason` bullets is a rule. Other sections are prose. */
export function parseRulebook(text: string, file: string, findings: Findings): Rule[] {
  return sectionsOf(text).flatMap(({ id, line, fields }) => {
    if (fields.size === 0) return []
    const skip = (problem: string, hint?: string): Rule[] => {
      findings.add('warning', 'rule-invalid', `The rule "${id}" is skipped: ${problem}.`, { file, line, hint })
      return []
    }
    const [expression, suggest, reason] = [fields.get('trigger'), fields.get('suggest'), fields.get('reason')]
    if (!expression || !suggest || !reason) return skip('it needs a trigger, a suggest and a reason')
    const trigger = triggerOf(unquoted(expression))
    if (!trigger) return skip('its trigger cannot be read', `The triggers are ${TESTS.join(', ')}, any and all.`)
    return [{ id, trigger, suggest: unquoted(suggest).replace(/^fragments\/|\/$/g, ''), reason }]
  })
}

const unquoted = (text: string): string => /^`([^`]*)`/.exec(text)?.[1] ?? text

function triggerOf(expression: string): Trigger | undefined {
  try {
    return TriggerSchema.safeParse(parseYaml(expression).value).data
  } catch {
    return undefined
  }
}

function sectionsOf(text: string): Section[] {
  const sections: Section[] = []
  let fence: string | undefined
  for (const [index, written] of text.split('\n').entries()) {
    const line = written.trim()
    if (fence) {
      if (line.startsWith(fence) && /^(`+|~+)$/.test(line)) fence = undefined
      continue
    }
    fence = /^(`{3,}(?!.*`)|~{3,})/.exec(line)?.[0]
    const id = /^##\s+(.+)/.exec(line)?.[1]
    if (id) sections.push({ id, line: index + 1, fields: new Map() })
    const [, key, value = ''] = /^[-*+]\s+(trigger|suggest|reason):\s*(.*)/.exec(line) ?? []
    if (key) sections.at(-1)?.fields.set(key, value)
  }
  return sections
}
