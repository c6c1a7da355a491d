# The real Pydantic. The guide to Python agents finds it in .tools/pydantic.
if ! .tools/pydantic/bin/python3 -c 'import pydantic' 2>/dev/null; then
  python3 -m venv --clear .tools/pydantic
  .tools/pydantic/bin/pip install --quiet --disable-pip-version-check pydantic==2.14.4
fi
