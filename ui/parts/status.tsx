import {
  ArrowRightLeft,
  Ban,
  Check,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleMinus,
  CirclePause,
  CircleX,
  Eye,
  GitCompareArrows,
  Info,
  LoaderCircle,
  type LucideIcon,
  SkipForward,
  TriangleAlert,
  Unplug,
  X,
} from 'lucide-react'
import type { ReactNode } from 'react'

export type Tone = 'good' | 'info' | 'warn' | 'bad' | 'plain' | 'accent'

/** Each has a shape as well as a colour. */
const LOOKS = {
  proved: ['good', Check],
  converted: ['info', ArrowRightLeft],
  unproved: ['warn', CircleHelp],
  broken: ['bad', X],
  fits: ['good', Check],
  pending: ['plain', CircleDashed],
  running: ['info', LoaderCircle],
  waiting: ['warn', CirclePause],
  completed: ['good', CircleCheck],
  skipped: ['plain', SkipForward],
  blocked: ['warn', Ban],
  failed: ['bad', CircleX],
  cancelled: ['plain', Ban],
  interrupted: ['warn', Unplug],
  unreadable: ['bad', CircleAlert],
  error: ['bad', CircleX],
  warning: ['warn', TriangleAlert],
  info: ['info', Info],
  breaking: ['bad', Unplug],
  removed: ['bad', CircleMinus],
  faulty: ['bad', CircleAlert],
  drifted: ['warn', GitCompareArrows],
  changed: ['info', CircleDot],
  unchecked: ['plain', CircleDashed],
  sound: ['good', Check],
  backlog: ['plain', CircleDashed],
  ready: ['accent', Circle],
  in_progress: ['info', CircleDot],
  review: ['warn', Eye],
  done: ['good', CircleCheck],
} satisfies Record<string, [Tone, LucideIcon]>

export type Status = keyof typeof LOOKS

export const toneOf = (status: Status): Tone => LOOKS[status][0]
export const labelOf = (status: Status): string =>
  status.replace('_', ' ').replace(/^./, (first) => first.toUpperCase())

/** `isSilent` where the word stands beside it. */
export function StatusIcon({ status, isSilent }: { status: Status; isSilent?: boolean }): ReactNode {
  const [tone, Icon] = LOOKS[status]
  const name = isSilent ? {} : { role: 'img', 'aria-label': labelOf(status) }
  return <Icon className={`toned ${tone} ${status === 'running' ? 'spin' : ''}`} {...name} />
}

export function Badge({ status, children }: { status: Status; children?: ReactNode }): ReactNode {
  return (
    <span className={`badge ${toneOf(status)}`}>
      <StatusIcon status={status} isSilent />
      {children ?? labelOf(status)}
    </span>
  )
}

export function Chip({
  Icon,
  tone = 'plain',
  children,
}: {
  Icon?: LucideIcon
  tone?: Tone
  children: ReactNode
}): ReactNode {
  return (
    <span className={`chip ${tone}`}>
      {Icon && <Icon />}
      {children}
    </span>
  )
}
