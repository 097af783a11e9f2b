# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Completion for kgmp. Commands and options come from --help, and the shell adds file names.

_kgmp() {
	local word=${COMP_WORDS[COMP_CWORD]} choices

	if ((COMP_CWORD == 1)); then
		choices="--help --version $("$1" --help | awk '/^  [a-z]/ { print $1 }')"
	elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == --user ]]; then
		choices=$(compgen -u)
	elif [[ $word == -* ]]; then
		choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*' | sort -u)
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _kgmp kgmp
