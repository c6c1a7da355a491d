/** Where a property test starts. `SEED` moves it. */
export const SEED = Number(process.env.SEED ?? 1)

/** How many cases it tries. `FUZZ=20` makes that twenty times as many. */
export const rounds = (usual: number) => Math.ceil(usual * Number(process.env.FUZZ ?? 1))
