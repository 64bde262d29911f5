#!/bin/sh
case $0 in */*) cd "${0%/*}" || exit ;; esac

start() {
  if [ ! -f starter/start.py ]; then
    echo "@IN_ZIP@"
    return 1
  fi
  for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
    if "$python" -c 'import sys, ensurepip; assert sys.hexversion >= 0x30B0000' 2>/dev/null; then
      "$python" starter/start.py "$@"
      return
    fi
  done
  if ! command -v uv >/dev/null; then
    echo "@NO_PYTHON@"
    return 1
  fi
  uv run --no-project --python ">=3.11" --with-requirements starter/requirements.txt \
    python starter/start.py --installed "$@" || { echo "@NO_PACKAGES@"; return 1; }
}

start "$@" || { read -r _; exit 1; } # wait for Enter, or the window might close on the message
