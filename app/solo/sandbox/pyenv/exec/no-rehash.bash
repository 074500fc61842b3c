# After `pip install`, pyenv rewrites its shims. The sandbox denies that, and pyenv would then fail an install
# that worked. This hook runs pip directly, before pyenv's own hook can wrap it.
if [[ ${PYENV_COMMAND##*/} == pip* || " $* " == *" -m pip "* ]]; then
  shift
  PATH="$PYENV_BIN_PATH:$PATH" exec "$PYENV_COMMAND_PATH" "$@"
fi
