# The real Prism and Pact. The tests of src/contracts find both in .tools/contracts.
export PACT_DO_NOT_TRACK=true SCARF_ANALYTICS=false
# Under load, the mock server of Pact 16.5 now and then reports a request that it answered as not received.
if [ ! -d .tools/contracts/node_modules/@pact-foundation/pact ]; then
  npm install --prefix .tools/contracts --ignore-scripts --no-audit --no-fund --loglevel error --save-exact \
    @pact-foundation/pact@16.2.0 @stoplight/prism-cli@5.14.2
fi
