#!/bin/sh
# usage: prebuilt.sh COMPILER ARGUMENT...
# Copies the main build's object of the same name, and compiles only what that build lacks.
previous=
for argument; do
  if [ "$previous" = -o ]; then
    built=$SYMBOLICATE_BUILD_DIR/CMakeFiles/${argument#*CMakeFiles/}
    [ -e "$built" ] && exec cp "$built" "$argument"
  fi
  previous=$argument
done
exec "$@"
