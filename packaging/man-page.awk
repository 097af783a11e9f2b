# SPDX-License-Identifier: MIT
#
# Rewrites a page of the manual, still in Markdown, for a terminal, where links cannot be followed
# and tables of sentences do not fit. See man-page for the variables.

BEGIN {
	nr_pages = split(pages, page)
	for (i = 1; i <= nr_pages; i++) {
		split(page[i], pair, "=")
		man_page[pair[1]] = page[i] = pair[2]
	}
}

# A link to another page becomes its text, and the name of that page's man page or file.
function spell_out_links(line,    done, link, see) {
	while (match(line, /\[[^]]*\]\([^)]*\)/)) {
		done = done substr(line, 1, RSTART - 1)
		split(substr(line, RSTART + 1, RLENGTH - 2), link, /\]\(/)
		line = substr(line, RSTART + RLENGTH)
		sub(/#.*/, "", link[2])
		see = done ~ /[Ss]ee $/ ? " (" : " (see "
		done = done link[1]
		if (link[2] in man_page)
			done = done see "**" man_page[link[2]] "**)"
		else if (link[2] ~ /\.md$|^https:/)
			done = done see link[2] ")"
	}
	return done line
}

# A row becomes a tagged paragraph. Where there are several values, each follows its column's name.
function print_row(line,    cell, nr_cells, i, separator) {
	gsub(/\\\|/, "\001", line)
	nr_cells = split(line, cell, / *\| */) - 1
	for (i = 2; i <= nr_cells; i++)
		gsub("\001", "|", cell[i])
	if (!in_table) {
		in_table = 1
		for (i = 2; i <= nr_cells; i++)
			column[i] = cell[i]
		printf "*%s%s*\n\n", cell[2], (nr_cells == 3 ? " / " cell[3] : "")
		return
	}
	if (cell[2] != "")
		tag = cell[2]
	printf "%s\n: ", tag
	for (i = 3; i <= nr_cells; i++) {
		if (cell[i] == "")
			continue
		printf "%s%s%s", separator, (nr_cells > 3 ? "*" column[i] ":* " : ""), cell[i]
		separator = "  \n"
	}
	printf "\n\n"
}

/^```/ { in_code = !in_code }
in_code || /^```/ { print; next }
NR == 1 || /^(!\[|<!--|\|-)/ { next }
/^\|/ { print_row(spell_out_links($0)); next }
{
	in_table = 0
	sub(/^##/, "#")
	print spell_out_links($0)
}

END {
	printf "\n# SEE ALSO\n\n"
	for (i = 1; i <= nr_pages; i++)
		if (page[i] != self)
			printf "%s**%s**", (listed++ ? ", " : ""), page[i]
	printf "\n\nThe whole manual, with the `.md` files named above, is in `docs/` in kgmp's source.\n"
}
