import { appendTo, once } from '../../base/index.js'
import type { Manifest, Operation } from '../capability.js'
import { type Term, termsOf } from '../words/terms.js'

interface StandardCapability {
  domain: string
  operations: readonly string[]
  /** Words and phrases that point to the domain. */
  cues: string
}

/** What domains and operations are inferred in terms of. */
export const STANDARD_CAPABILITIES: Readonly<Record<string, StandardCapability>> = {
  security_review: {
    domain: 'security',
    operations: ['review', 'analyze', 'audit'],
    cues: 'security, vulnerability, owasp, threat, penetration, exploit, malware, cve, encryption, xss, 安全, 漏洞',
  },
  architecture_design: {
    domain: 'architecture',
    operations: ['design', 'evaluate', 'document'],
    cues: 'architecture, architect, adr, system design, microservices, design patterns, 架构',
  },
  test_generation: {
    domain: 'testing',
    operations: ['generate', 'create', 'verify'],
    cues: 'test, tester, qa, tdd, code coverage, e2e, 测试',
  },
  code_review: {
    domain: 'quality',
    operations: ['review', 'analyze', 'suggest'],
    cues: 'quality, code review, review code, bug, refactor, lint, debug, debugger, technical debt, 质量',
  },
  documentation: {
    domain: 'documentation',
    operations: ['write', 'document', 'explain'],
    cues: 'documentation, documenter, docs, user guide, tutorial, technical writer, technical writing, readme, changelog',
  },
  requirements_analysis: {
    domain: 'requirements',
    operations: ['analyze', 'create', 'define'],
    cues: 'requirements, user stories, acceptance criteria, prd, business analyst, stakeholder, backlog, 需求',
  },
  deployment: {
    domain: 'devops',
    operations: ['deploy', 'configure', 'automate'],
    cues: 'devops, deploy, ci cd, infrastructure, kubernetes, docker, terraform, sre, gitops, 部署',
  },
}

const OTHER_DOMAINS = {
  data: 'database, sql, etl, dataset, data pipeline, data analysis, analytics, csv, spreadsheet, statistics, 数据',
  'machine-learning': 'machine learning, ml, llm, neural, nlp, mlops, deep learning, model training',
  frontend: 'frontend, react, vue, angular, css, ui, ux, accessibility',
  backend: 'backend, graphql, rest api, api design, server side',
  mobile: 'mobile, ios, android, flutter',
  performance: 'performance, latency, bottleneck, 性能',
  research: 'research, literature, citation, scientific, arxiv, 论文',
  finance: 'finance, financial, stock, payment, invoice, receipt, trading, investment, banking, 股票, 金融',
  legal: 'legal, compliance, gdpr, regulatory, privacy, 法律',
  marketing: 'marketing, seo, campaign, advertising, social media, 营销',
  health: 'clinical, medical, healthcare, patient, 医疗',
  media: 'image, photo, video, audio, music, 图片, 视频',
  travel: 'travel, flight, hotel, trip, 旅行',
}

/** Each operation, with other words for it. */
const OPERATIONS = {
  review: 'inspect, critique, 审查',
  analyze: 'analyse, analysis, analyst, analyzer, investigate, 分析',
  audit: 'auditor, 审计',
  design: 'architect, 设计',
  evaluate: 'assess, judge, 评估',
  document: 'documenter',
  generate: 'produce, 生成',
  create: 'build, 创建',
  verify: 'validate, check, 验证',
  suggest: 'recommend, advise, 推荐',
  write: 'writer, draft, 写入',
  explain: 'teach, 解释',
  define: 'specify, 定义',
  deploy: '部署',
  configure: 'provision, 配置',
  automate: '自动化',
  test: 'tester, 测试',
  debug: 'debugger, troubleshoot, diagnose, fix',
  optimize: 'optimise, tune, 优化',
  search: 'find, retrieve, lookup, 搜索, 查询',
  extract: 'extractor, parse, scrape, 提取',
  convert: 'transform, 转换',
  summarize: 'summarise, summary, 总结',
  translate: 'translator, 翻译',
  classify: 'categorize, categorise, 分类',
  compare: 'diff, 比较',
  count: '统计',
  plan: 'schedule, 规划',
  monitor: '监控',
  migrate: '迁移',
  refactor: '重构',
}

/** Their stems are those of everyday words ("documents", "requires"), so only these very spellings count. */
const EXACT = new Set(['documentation', 'documenter', 'requirements', 'marketing', 'performance', 'trading'])
/** A domain that only the body speaks of needs this many mentions, and this share of its words. */
const BODY_MENTIONS = 4
const BODY_SHARE = 0.02

type Cues = ReadonlyMap<number, readonly { name: string; phrase: readonly Term[] }[]>

function cuesOf(entries: readonly (readonly [string, string])[]): Cues {
  const cues = new Map<number, { name: string; phrase: Term[] }[]>()
  for (const [name, list] of entries) {
    for (const phrase of list.split(', ').map(termsOf)) {
      appendTo(cues, phrase[0]?.hash ?? 0, { name, phrase })
    }
  }
  return cues
}

const vocabulary = once((): { domains: Cues; operations: Cues } => ({
  domains: cuesOf([
    ...Object.values(STANDARD_CAPABILITIES).map(({ domain, cues: list }) => [domain, list] as const),
    ...Object.entries(OTHER_DOMAINS),
  ]),
  operations: cuesOf(Object.entries(OPERATIONS).map(([name, others]) => [name, `${name}, ${others}`])),
}))

function mentionsIn(terms: readonly Term[], known: Cues): Map<string, number> {
  const counts = new Map<string, number>()
  const says = (cue: Term, term: Term | undefined): boolean =>
    EXACT.has(cue.word) ? term?.word === cue.word : term?.hash === cue.hash
  for (const [at, { hash }] of terms.entries()) {
    for (const { name, phrase } of known.get(hash) ?? []) {
      if (phrase.every((cue, offset) => says(cue, terms[at + offset]))) counts.set(name, (counts.get(name) ?? 0) + 1)
    }
  }
  return counts
}

const headOf = ({ agent_name, description, tags = [], operations = [] }: Manifest): Term[] =>
  termsOf([agent_name, description, ...tags, ...operations.map((each) => each.description)].join('\n'))

/** Most mentioned first. The body is heard only where the name and description say nothing. */
export function inferDomains(manifest: Manifest): string[] {
  const ranked = (counts: Map<string, number>, least: number): string[] =>
    [...counts]
      .filter(([, count]) => count >= least)
      .sort((a, b) => b[1] - a[1])
      .map(([name]) => name)
  const stated = ranked(mentionsIn(headOf(manifest), vocabulary().domains), 1)
  if (stated.length > 0) return stated
  const body = termsOf(manifest.body?.slice(0, 20_000) ?? '')
  return ranked(mentionsIn(body, vocabulary().domains), Math.max(BODY_MENTIONS, BODY_SHARE * body.length))
}

/** Those that its text names; else those of the standard capability in its first domain. */
export function inferOperations(manifest: Manifest, domains: readonly string[]): Operation[] {
  // "Document" is far more often the thing than the deed.
  const isDeed = ({ word, stem }: Term, at: number): boolean =>
    stem !== 'document' || !/^documents?$/.test(word) || at === termsOf(manifest.agent_name).length
  const named = operationsNamedBy(headOf(manifest).filter(isDeed))
  const standard = Object.values(STANDARD_CAPABILITIES).find(({ domain }) => domain === domains[0])
  return (named.length > 0 ? named : (standard?.operations ?? [])).map((name) => ({ name, description: '' }))
}

export function operationsNamedBy(terms: readonly Term[]): string[] {
  return [...mentionsIn(terms, vocabulary().operations).keys()]
}
