import { useMutation } from '@tanstack/react-query'
import { KeyRound } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { hasToken, keepToken, request, statusOf } from '../api/client'
import { queryClient } from '../api/queries'

export function SignIn(): ReactNode {
  const [token, setToken] = useState('')
  const [hadToken] = useState(hasToken)
  // With no reload, which would lose the files that were chosen in a form.
  const signIn = useMutation({
    async mutationFn() {
      keepToken(token.trim())
      await request('/ui/project')
      queryClient.resetQueries()
    },
  })
  return (
    <main className="sign-in">
      <form
        className="card padded stack"
        onSubmit={(event) => {
          event.preventDefault()
          signIn.mutate()
        }}
      >
        <KeyRound className="accent" />
        <h1>{hadToken ? 'This server has another token now' : 'This server needs its token'}</h1>
        <p className="muted">
          It was started with <code>SLOTWISE_TOKEN</code> or <code>--token-file</code>. The token is kept until you
          close this tab.
        </p>
        <label className="field">
          <span className="label">Token</span>
          <input
            type="password"
            required
            pattern="\s*[!-~]+\s*"
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
        </label>
        {signIn.error && (
          <p role="alert" className="toned bad">
            {statusOf(signIn.error) === 401 ? 'That is not its token.' : signIn.error.message}
          </p>
        )}
        <button type="submit" className="button primary">
          Open
        </button>
      </form>
    </main>
  )
}
