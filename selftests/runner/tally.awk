# SPDX-License-Identifier: GPL-2.0-only
#
# Reads the output of batch. Writes each test's log into the directory "logs",
# and a line per result, "pass WHAT" or "fail WHAT", into logs/results, and each test's
# time into logs/seconds. Prints a line as each test ends.
# "expected" lists the tests; "where" names the machine.

function short_name(file) {
	sub(/^selftests\//, "", file)
	return gensub(/\.(c|sh)(@|$)/, "\\2", 1, file)
}

function pass(what) {
	print "pass " where " " name ": " what >results
	passed++
}

function fail(what) {
	print "fail " where " " name ": " what (log_file ? " (" log_file ")" : "") >results
	failed++
}

function end_test(status, seconds,    count) {
	count = passed + failed
	if (status == "none")
		fail("the machine stopped during this test")
	else if (status == "rmmod")
		fail("the module could not be reloaded afterwards")
	else if (status == 124)
		fail("timed out")
	else if (status != 0 && !failed)
		fail("exit status " status)
	else if (count == 0)
		fail("no results")
	else if (count != planned)
		fail(count " results, but " (planned == "" ? "no plan" : planned " planned"))

	printf "%-4s %-9s %-32s %3d passed%s%s\n", failed ? "FAIL" : "ok", where, name, passed,
	       failed ? ", " failed " failed" : "", seconds == "" ? "" : " in " seconds " s"
	if (seconds != "")
		print seconds, where, name >(logs "/seconds")
	fflush()
	close(log_file)
	log_file = ""
}

BEGIN {
	results = logs "/results"
}

/^@@@ begin / {
	name = short_name($3)
	started[$3] = 1
	log_file = name
	gsub(/\//, "-", log_file)
	log_file = logs "/" log_file ".log"
	passed = failed = 0
	planned = ""
	next
}

!log_file { next }

/^@@@ end / {
	end_test($3, $4)
	next
}

{
	print >log_file
	fflush(log_file)
}

/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }

/^(not )?ok( |$)/ {
	what = $0
	sub(/^(not )?ok *[0-9]* *(- )?/, "", what)
	if ($1 == "not" || toupper(what) ~ /# *(SKIP|XFAIL|TODO)/)
		fail(what)
	else
		pass(what)
}

END {
	if (log_file)
		end_test("none", "")
	total = split(expected, files, " ")
	for (i = 1; i <= total; i++) {
		name = short_name(files[i])
		if (!(files[i] in started))
			fail("never ran")
	}
}
