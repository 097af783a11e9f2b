#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: csmith.sh [FIRST COUNT]
#
# Random programs give the checksums of native builds. Half of them are cut into small shards.
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/compare.bash"

for image in $("$(dirname "$0")/generate/csmith-ways" "${1:-1}" "${2:-20}"); do
	number=${image%%.*}
	check_ways "csmith/$number" "${image#"$number"}"
done
finish
