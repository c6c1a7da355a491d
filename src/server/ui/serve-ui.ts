import type { Project } from '../../project/index.js'
import { type RunningServer, type ServeOptions, serve } from '../serve.js'

/**
 * As `serve`, with the page at `/`. The project is read again whenever its files change.
 *
 * @example
 * const { url } = await serveUi(await loadProject(), { port: 0 })
 */
export async function serveUi(project: Project, options: ServeOptions = {}): Promise<RunningServer> {
  const [{ Page }, { LiveProject }, { checkedOf }, { addRoutes }] = await Promise.all([
    import('./page.js'),
    import('./live-project.js'),
    import('./project-views.js'),
    import('./routes.js'),
  ])
  const page = new Page()
  const live = new LiveProject(project, await checkedOf(project))
  let isUnrouted: ((path: string) => boolean) | undefined
  const server = await serve(project, {
    ...options,
    isPublic: (path) => page.has(path) || isUnrouted?.(path) || options.isPublic?.(path) === true,
    extend(app) {
      options.extend?.(app)
      isUnrouted = addRoutes(app, page, live, options.expose !== undefined)
    },
  })
  const closeServer = server.close
  server.close = (closing) => {
    live.close()
    return closeServer(closing)
  }
  live.follow(server.reload)
  return server
}
