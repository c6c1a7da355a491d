// Writes docs/commands.md from the commands themselves. With --check, fails where the page is out of date.
import { readFileSync, writeFileSync } from 'node:fs'
import { commands } from './surface.mjs'

const PAGE = 'docs/commands.md'
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replace(/(?<!\\)[<*]/g, '\\$&')

function section(name, command) {
  const help = command.createHelp()
  const items = [
    ...help.visibleArguments(command).map((each) => [each.name(), help.argumentDescription(each)]),
    ...command.options.filter(({ hidden }) => !hidden).map((each) => [each.flags, help.optionDescription(each)]),
  ].filter(([, description]) => description)
  const usage = command.usage().replace(/\[options\] ?/, '')
  return [
    `${'#'.repeat(Math.min(name.split(' ').length + 1, 4))} \`${`${name} ${usage}`.trim()}\``,
    `${sentence(command.description())}.`,
    items.map(([term, description]) => `- \`${term}\`: ${description.replace(/[<*]/g, '\\$&')}`).join('\n'),
  ]
}

const [[, program], ...rest] = await commands()
const jobs = new Set(program.commands.map((command) => command.helpGroup()))

/** A job's heading, and each of its commands with those below it. */
function chapter(job) {
  const names = program.commands.filter((command) => command.helpGroup() === job).map((command) => command.name())
  const own = rest.filter(([name]) => names.includes(name.split(' ')[1]))
  return [`## ${job.replace(/:$/, '')}`, ...own.flatMap(([name, command]) => section(name, command))]
}

const text = `${[
  '# Commands',
  'This page lists every command by job, as `slotwise --help` does. `npm run reference` writes it from the help texts.\n[Projects](projects.md#commands) has the exit codes. Every command takes these options:',
  section('slotwise', program)[2],
  ...[...jobs].flatMap(chapter),
]
  .filter(Boolean)
  .join('\n\n')}\n`

if (!process.argv.includes('--check')) writeFileSync(PAGE, text)
else if (readFileSync(PAGE, 'utf8') !== text) {
  console.error(`${PAGE} is out of date: run "npm run reference".`)
  process.exitCode = 1
}
